package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.statement.KeyedSql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Keeps users' masking and row access policies from corrupting a table, since they can hide values and rows from the
 * connector too. A check that fails throws {@link TableException}. The defaults suit a warehouse without policies.
 */
public interface PolicyGuard {
    PolicyGuard NONE = new PolicyGuard() {};

    /** Checks that the connector reads from a journal the values that it has written there. */
    default void requireUnmaskedJournal(Session session, TableMapping mapping) throws SQLException {}

    /** Returns how soon a table's checks are repeated. Otherwise only its first merge since the start runs them. */
    default Optional<Duration> recheckInterval() {
        return Optional.empty();
    }

    /** Checks that the destination table shows a row for each key of a subquery that was just written to it. */
    default void requireVisible(Session session, KeyedSql sql, String written) throws SQLException {}

    /**
     * Returns the count behind {@link #requireVisible} as an expression, for a caller that has a query to run anyway.
     * Its parameters are those of {@link KeyedSql#inKeyRange}, and its value goes to {@link #requireNoneHidden}.
     */
    default Optional<String> hiddenRowCount(KeyedSql sql, String written) {
        return Optional.empty();
    }

    default void requireNoneHidden(TableMapping mapping, long hiddenRows) {}

    /** Returns the reason, for users, why cascades along these columns cannot be derived from the table's rows. */
    default Optional<String> cascadeObstacle(
            Session session, TableFormat format, TableMapping mapping, List<Column> foreignKey) throws SQLException {
        return Optional.empty();
    }

    default ColumnPolicies columnPolicies(Session session, TableFormat format, TableMapping mapping) {
        return ColumnPolicies.NONE;
    }
}
