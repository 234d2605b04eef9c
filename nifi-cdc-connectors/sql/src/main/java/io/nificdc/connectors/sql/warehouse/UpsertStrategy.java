package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.model.Column;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.statement.KeyedSql;
import java.sql.SQLException;
import java.util.List;

/** Writes a journal's changes to a table with a key, in the way that is fastest in one warehouse. */
public interface UpsertStrategy {
    /** Returns the key columns by whose lowest and highest changed value the warehouse can skip most of a table. */
    List<Column> rangeColumns(List<Column> key);

    /**
     * Gives each key its newest change, and returns how many keys that touched.
     *
     * @param changes a subquery of journal rows
     * @param updated the quoted columns that an existing row takes from its change. Its other columns keep their
     *     values
     * @param range the lowest and highest value of each of the {@link #rangeColumns}
     */
    long upsert(Session session, KeyedSql sql, String changes, List<String> updated, Object[] range)
            throws SQLException;
}
