package io.nificdc.connectors.sql.merge;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.Column;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.statement.ExactEquality;
import io.nificdc.connectors.sql.statement.MergeSql;
import java.sql.SQLException;
import java.util.List;

/**
 * Prepares a table with a key for rows in which a zero has changed its sign. A merge never updates a key, and DuckDB
 * skips an update to an equal value, so the old zero would stay. A table without doubles needs no statement.
 */
final class SignedZeros {
    private final Session session;
    private final String target;
    private final String sameKey;
    private final List<String> keys;
    private final List<String> values;

    SignedZeros(Session session, TableMapping mapping, MergeSql sql, String sameKey) {
        this.session = session;
        this.target = sql.target();
        this.sameKey = sameKey;
        List<Column> doubles = mapping.schema().columns().stream()
                .filter(ExactEquality::hasSignedZeros)
                .toList();
        keys = MergeSql.quoted(doubles.stream().filter(Column::key).toList());
        values =
                MergeSql.quoted(doubles.stream().filter(column -> !column.key()).toList());
    }

    /** Removes the rows whose key has the other zero in {@code rows}, so that the merge inserts them again. */
    void removeOldKeys(String rows) throws SQLException {
        if (!keys.isEmpty()) {
            session.execute("DELETE FROM " + target + " AS t USING " + rows + whereZeroIsNew(keys));
        }
    }

    /**
     * Does what {@link #removeOldKeys} does, and sets the doubles of a row that is to get a new zero to 1, which the
     * merge overwrites. NULL would not work, because DuckDB keeps the old number behind a NULL.
     */
    void clearOldZeros(String rows) throws SQLException {
        removeOldKeys(rows);
        if (!values.isEmpty()) {
            session.execute("UPDATE " + target + " AS t SET "
                    + values.stream().map(column -> column + " = 1").collect(joining(", ")) + " FROM " + rows
                    + whereZeroIsNew(values));
        }
    }

    private String whereZeroIsNew(List<String> columns) {
        return columns.stream()
                .map(column -> "(s." + column + " = 0 AND " + ExactEquality.zero("t." + column) + " IS DISTINCT FROM "
                        + ExactEquality.zero("s." + column) + ")")
                .collect(joining(" OR ", " AS s WHERE " + sameKey + " AND (", ")"));
    }
}
