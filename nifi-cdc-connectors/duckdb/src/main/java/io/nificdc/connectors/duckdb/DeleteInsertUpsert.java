package io.nificdc.connectors.duckdb;

import static io.nificdc.connectors.sql.statement.MergeSql.DELETED;
import static io.nificdc.connectors.sql.statement.MergeSql.IS_DELETE;
import static io.nificdc.connectors.sql.statement.MergeSql.UPDATED_AT;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.Column;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.statement.KeyedSql;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.UpsertStrategy;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/** Deletes a changed row and inserts it again, which in DuckDB is several times faster than an update. */
final class DeleteInsertUpsert implements UpsertStrategy {
    private static final String KEPT = Quotes.name("_CDC_KEPT");

    @Override
    public List<Column> rangeColumns(List<Column> key) {
        return List.of();
    }

    /** The new row takes along the columns that an update would leave alone, including those that users have added. */
    @Override
    public long upsert(Session session, KeyedSql keyed, String changes, List<String> updated, Object[] range)
            throws SQLException {
        MergeSql sql = keyed.table();
        String sameKey = keyed.sameKey();
        String written = updated.stream().map(column -> column + ", ").collect(joining()) + UPDATED_AT + ", " + DELETED;
        session.execute("CREATE OR REPLACE TEMPORARY TABLE " + KEPT + " AS SELECT t.* EXCLUDE (" + written + ") FROM "
                + sql.target() + " AS t SEMI JOIN " + changes + " AS s ON " + sameKey);
        long replaced =
                session.execute("DELETE FROM " + sql.target() + " AS t USING " + KEPT + " AS s WHERE " + sameKey);
        Function<String, String> newestAmong = join -> keyed.newest(
                        "(SELECT s.* FROM " + changes + " AS s " + join + " JOIN " + KEPT + " AS t ON " + sameKey + ")")
                + " AS s";
        if (replaced > 0) {
            session.execute("INSERT INTO " + sql.target() + " BY NAME SELECT t.*, "
                    + updated.stream().map(column -> "s." + column + ", ").collect(joining()) + sql.now() + " AS "
                    + UPDATED_AT + ", s." + IS_DELETE + " AS " + DELETED + " FROM " + newestAmong.apply("SEMI")
                    + " JOIN " + KEPT + " AS t ON " + sameKey);
        }
        return replaced
                + session.execute("INSERT INTO " + sql.target() + " " + sql.insertInto() + " SELECT "
                        + sql.insertedValues("s." + IS_DELETE) + " FROM " + newestAmong.apply("ANTI"));
    }
}
