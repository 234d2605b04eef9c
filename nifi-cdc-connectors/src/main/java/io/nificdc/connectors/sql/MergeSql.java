package io.nificdc.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.nificdc.core.model.Column;
import io.nificdc.core.model.TableSchema;
import java.util.List;

/** The statements that bring one destination table up to date. In them, t is that table and s the source of rows. */
final class MergeSql {
    private static final String OFFSET = Dialect.quote(TableSchema.OFFSET);
    private static final String ORDINAL = Dialect.quote(TableSchema.ORDINAL);
    private static final String IS_DELETE = Dialect.quote(TableSchema.IS_DELETE);
    private static final String UPDATED_AT = Dialect.quote(Layout.UPDATED_AT);
    private static final String DELETED = Dialect.quote(Layout.DELETED);

    private final String target;
    private final String journal;
    private final String load;
    private final String now;
    private final List<String> all;
    private final List<String> values;
    private final String keys;
    private final String sameKey;
    private final String insertedColumns;

    MergeSql(Dialect dialect, Layout layout) {
        target = dialect.table(layout.target());
        journal = dialect.table(layout.journal());
        load = dialect.table(layout.load());
        now = dialect.now();
        all = quoted(layout.schema().columns());
        List<String> keyColumns = quoted(layout.schema().keyColumns());
        values = all.stream().filter(column -> !keyColumns.contains(column)).toList();
        keys = String.join(", ", keyColumns);
        sameKey = keyColumns.stream().map(key -> "t." + key + " = s." + key).collect(joining(" AND "));
        insertedColumns = "(" + String.join(", ", quoted(layout.targetColumns())) + ")";
    }

    /** Applies the newest change of each key. A delete keeps the row's last values. */
    String applyJournal(long after, long upTo) {
        String newest = "(SELECT * FROM " + journal + " WHERE " + OFFSET + " > " + after + " AND " + OFFSET + " <= "
                + upTo + " QUALIFY row_number() OVER (PARTITION BY " + keys + " ORDER BY " + OFFSET + " DESC, "
                + ORDINAL + " DESC) = 1)";
        return merge(newest, "", "s." + IS_DELETE);
    }

    String pruneJournal(long upTo) {
        return "DELETE FROM " + journal + " WHERE " + OFFSET + " <= " + upTo;
    }

    /** A chunk that was read twice leaves its keys twice. Asking first is cheaper than always choosing one. */
    String countRepeatedLoadedKeys() {
        return "SELECT count(*) FROM (" + repeatedKeys(load) + ")";
    }

    String countLoadedRows() {
        return "SELECT count(*) FROM " + load;
    }

    String loadedRows() {
        return load;
    }

    String loadedRowsOncePerKey() {
        return "(SELECT * FROM " + load + " QUALIFY row_number() OVER (PARTITION BY " + keys + " ORDER BY " + keys
                + ") = 1)";
    }

    String fillEmptyTable(String loadedRows) {
        return "INSERT INTO " + target + " " + insertedColumns + " SELECT " + insertedValues("FALSE") + " FROM "
                + loadedRows + " AS s";
    }

    /** Leaves equal rows untouched. */
    String applyLoad(String loadedRows) {
        String differs = values.stream()
                .map(column -> " OR t." + column + " IS DISTINCT FROM s." + column)
                .collect(joining());
        return merge(loadedRows, " AND (t." + DELETED + differs + ")", "FALSE");
    }

    String deleteVanishedRows() {
        return "UPDATE " + target + " AS t SET " + DELETED + " = TRUE, " + UPDATED_AT + " = " + now + " WHERE NOT t."
                + DELETED + " AND NOT EXISTS (SELECT 1 FROM " + load + " AS s WHERE " + sameKey + ")";
    }

    /** Under a new key, several old rows can share one value, and a merge would bring them all to life. */
    String removeRowsSharingAKey() {
        return "DELETE FROM " + target + " AS t USING (" + repeatedKeys(target) + ") AS s WHERE " + sameKey;
    }

    String countLiveRows() {
        return "SELECT count(*) FROM " + target + " WHERE NOT " + DELETED;
    }

    private String merge(String rows, String updateCondition, String deleted) {
        String assignments =
                values.stream().map(column -> column + " = s." + column + ", ").collect(joining());
        return "MERGE INTO " + target + " AS t USING " + rows + " AS s ON " + sameKey
                + " WHEN MATCHED" + updateCondition + " THEN UPDATE SET " + assignments + UPDATED_AT + " = " + now
                + ", " + DELETED + " = " + deleted
                + " WHEN NOT MATCHED THEN INSERT " + insertedColumns + " VALUES (" + insertedValues(deleted) + ")";
    }

    private String insertedValues(String deleted) {
        return all.stream().map(column -> "s." + column + ", ").collect(joining()) + now + ", " + now + ", " + deleted;
    }

    private String repeatedKeys(String table) {
        return "SELECT " + keys + " FROM " + table + " GROUP BY " + keys + " HAVING count(*) > 1";
    }

    private static List<String> quoted(List<Column> columns) {
        return columns.stream().map(column -> Dialect.quote(column.name())).toList();
    }
}
