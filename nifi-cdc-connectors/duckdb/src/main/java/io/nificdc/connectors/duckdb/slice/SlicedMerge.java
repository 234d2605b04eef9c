package io.nificdc.connectors.duckdb.slice;

import static io.nificdc.connectors.sql.statement.MergeSql.DELETED;
import static io.nificdc.connectors.sql.statement.MergeSql.UPDATED_AT;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Merges a DuckDB table whose large values do not fit one transaction.
 *
 * <p>The usual statements run on temporary copies of the table, its journal and its load table, in which a short
 * placeholder stands for each large value. The rows that those statements change are then written to the real table a
 * slice at a time, with their values, and flagged as deleted so that readers skip them. The shared transaction only
 * has to clear the flags and remove the old rows.
 */
final class SlicedMerge {
    /**
     * A pending row has one of these two values as its update time, which tells whether it is to be live or deleted.
     */
    private static final String TO_BE_LIVE = "TIMESTAMP 'infinity'";

    private static final String TO_BE_DELETED = "TIMESTAMP '-infinity'";
    private static final String IS_PENDING = UPDATED_AT + " IN (" + TO_BE_LIVE + ", " + TO_BE_DELETED + ")";

    /** Shorter values are never replaced, since a placeholder is about this long. */
    private static final long SHORTEST_REPLACED = 128;

    /** Values up to this size may belong to a foreign key, so equal values always get equal placeholders. */
    private static final long LONGEST_KEY = 4096;

    /** Stands for the size of a value that has not been read. */
    private static final long UNKNOWN = -1;

    /** This column locates a row: its rowid times the number of tables, plus the index of its table. */
    private static final String ORIGIN = "_CDC_ORIGIN";

    private static final String SLICE = "_CDC_SLICE";

    private final Session session;
    private final Dialect dialect;
    private final Slicing slicing;
    private final TableMapping mapping;
    private final MergeSize size;
    private final MeasuredTable target;
    private final List<MeasuredTable> tables;

    /** This id makes the temporary tables' names unique, and keeps placeholders apart from users' values. */
    private final String id = UUID.randomUUID().toString();

    private final long longestKept;

    /** The columns that get placeholders. */
    private final List<String> replaced;

    private long pendingRows;

    SlicedMerge(Session session, Dialect dialect, Slicing slicing, TableMapping mapping, MergeSize size) {
        this.dialect = dialect;
        this.session = session;
        this.slicing = slicing;
        this.mapping = mapping;
        this.size = size;
        target = size.target;
        tables = size.load == null ? List.of(target, size.journal) : List.of(target, size.journal, size.load);
        List<String> unbounded = target.columns().stream()
                .filter(column -> !identity().contains(column)
                        && tables.stream().anyMatch(table -> table.longest(column) > SHORTEST_REPLACED))
                .toList();
        longestKept =
                Math.clamp(slicing.smallRowBytes() / Math.max(1, unbounded.size()), SHORTEST_REPLACED, LONGEST_KEY);
        replaced = unbounded.stream()
                .filter(column -> tables.stream().anyMatch(table -> table.longest(column) > longestKept))
                .toList();
    }

    /** Removes the rows of a merge that was cut short. */
    static void removePendingRows(Session session, String target) throws SQLException {
        session.execute("DELETE FROM " + target + " WHERE " + IS_PENDING);
    }

    /** A new row exists beside the old one for a while, which a user's unique index would refuse. */
    static boolean isPossible(Session session, TableId target) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM (SELECT schema_name, table_name FROM duckdb_indexes() WHERE is_unique UNION ALL"
                                + " SELECT schema_name, table_name FROM duckdb_constraints() WHERE constraint_type IN ('UNIQUE', 'PRIMARY KEY'))"
                                + " WHERE lower(schema_name) = lower(?) AND lower(table_name) = lower(?)",
                        target.schema(),
                        target.name())
                == 0;
    }

    /** Returns a mapping of the same generation whose tables are the temporary copies. */
    TableMapping copies() {
        return new TableMapping(
                mapping.generation(), new TableId(Slicing.TEMPORARY_SCHEMA, id), mapping.resolution(), mapping.spec());
    }

    /** Does all that can be done before the shared transaction. No transaction may be open. */
    <T> T prepare(Session.Work<T> mergeOfCopies) throws SQLException {
        // Only the first checkpoint after a delete changes rowids, so they are stable after this one.
        slicing.endSlice();
        copyTables();
        T result = session.inTransaction(mergeOfCopies);
        findChangedRows();
        pendingRows = session.queryLong("SELECT count(*) FROM " + temporary("changed") + " WHERE " + SLICE + " >= 0");
        for (long slice : session.query(
                "SELECT DISTINCT " + SLICE + " FROM " + temporary("changed") + " WHERE " + SLICE + " >= 0 ORDER BY 1",
                row -> row.getLong(1))) {
            writePending(slice);
            slicing.endSlice();
        }
        for (int column = 0; column < replaced.size(); column++) {
            drop(temporary("values" + column));
        }
        return result;
    }

    /** Makes the pending rows visible and removes the old ones. Call this in the shared transaction. */
    void finish() throws SQLException {
        session.execute(
                "DELETE FROM " + target.name + " AS t USING " + temporary("old") + " AS s WHERE " + same(identity()));
        // Each row gets back its own update time, which tells whether an ignored TRUNCATE has kept it.
        String times = "(SELECT " + quoted(key()) + ", max(" + UPDATED_AT + ") AS " + UPDATED_AT + " FROM "
                + temporary("changed") + " WHERE " + SLICE + " >= 0 GROUP BY ALL)";
        long switched = session.execute("UPDATE " + target.name + " AS t SET " + DELETED + " = (t." + UPDATED_AT + " = "
                + TO_BE_DELETED + "), " + UPDATED_AT + " = s." + UPDATED_AT + " FROM " + times + " AS s WHERE t."
                + IS_PENDING + " AND " + same(key()));
        if (switched != pendingRows) {
            throw new SQLTransientException("the slices of " + mapping.target() + " have changed during its merge");
        }
        session.execute("INSERT INTO " + target.name + " SELECT " + quoted(target.columns()) + " FROM "
                + temporary("changed") + " WHERE " + SLICE + " < 0");
    }

    private static String same(List<String> columns) {
        return columns.stream()
                .map(Quotes::name)
                .map(column -> "t." + column + " IS NOT DISTINCT FROM s." + column)
                .collect(joining(" AND "));
    }

    private List<String> key() {
        return mapping.schema().hasKey() ? mapping.schema().keyNames() : List.of(TableMapping.ROW_ID.name());
    }

    /** A merge treats rows alike if they agree in these columns. */
    private List<String> identity() {
        List<String> columns = new ArrayList<>(key());
        columns.addAll(List.of(TableMapping.UPDATED_AT, TableMapping.DELETED));
        return columns;
    }

    private void copyTables() throws SQLException {
        boolean compares = size.comparesValues();
        for (int index = 0; index < tables.size(); index++) {
            MeasuredTable table = tables.get(index);
            String origin = "(rowid * " + tables.size() + " + " + index + ")";
            String columns = table.columns().stream()
                    .map(column -> replaced.contains(column)
                            ? placeholderAndSize(table, column, origin, compares)
                            : table.value(column) + " AS " + Quotes.name(column))
                    .collect(joining(", "));
            create(
                    copy(index),
                    "SELECT " + columns + ", " + origin + " AS " + ORIGIN + " FROM " + table.from()
                            + (table.equals(size.journal) ? " WHERE " + size.journalRows() : ""));
        }
        for (Map.Entry<String, String> fallback : session.query(
                "SELECT name, dflt_value FROM pragma_table_info(" + Quotes.text(target.name)
                        + ") WHERE dflt_value IS NOT NULL",
                row -> Map.entry(row.getString(1), row.getString(2)))) {
            session.execute("ALTER TABLE " + copy(0) + " ALTER " + Quotes.name(fallback.getKey()) + " SET DEFAULT "
                    + fallback.getValue());
        }
        create(temporary("old"), "SELECT " + quoted(identity()) + ", " + ORIGIN + " FROM " + copy(0));
        for (String column : replaced) {
            String everywhere = IntStream.range(0, tables.size())
                    .filter(index -> tables.get(index).columns().contains(column))
                    .mapToObj(index -> "SELECT " + Quotes.name(column) + " AS placeholder, " + ORIGIN + " AS origin, "
                            + bytes(column) + " AS bytes FROM " + copy(index) + " WHERE " + bytes(column)
                            + " IS NOT NULL")
                    .collect(joining(" UNION ALL "));
            create(
                    temporary("origins" + replaced.indexOf(column)),
                    "SELECT placeholder, max(origin) AS origin, max(bytes) AS bytes FROM (" + everywhere
                            + ") GROUP BY placeholder");
        }
    }

    /**
     * The placeholder is a digest where the merge compares values. Otherwise it is the row's location, which avoids
     * reading the table's own large values.
     */
    private String placeholderAndSize(MeasuredTable table, String column, String origin, boolean compares) {
        String value = table.value(column);
        String length = table.length(column);
        UnaryOperator<String> placeholder =
                text -> "CAST('\"" + id + "' || " + text + " || '\"' AS " + table.type(column) + ")";
        String digest = placeholder.apply("sha256(" + value + ")");
        String names = " AS " + Quotes.name(column) + ", ";
        if (!compares && table.equals(target) && table.longest(column) > LONGEST_KEY) {
            return placeholder.apply(origin) + names + "CAST(" + UNKNOWN + " AS BIGINT) AS " + bytes(column);
        }
        return "CASE WHEN " + length + " > " + LONGEST_KEY + " THEN " + (compares ? digest : placeholder.apply(origin))
                + " WHEN " + length + " > " + longestKept + " THEN " + digest + " ELSE " + value + " END" + names
                + "CASE WHEN " + length + " > " + longestKept + " THEN " + length + " END AS " + bytes(column);
    }

    /**
     * Every statement of a merge that changes a row also sets its update time, so that time identifies the changed
     * rows.
     */
    private void findChangedRows() throws SQLException {
        String untouched = "s." + ORIGIN + " = t." + ORIGIN + " AND s." + UPDATED_AT + " IS NOT DISTINCT FROM t."
                + UPDATED_AT + " AND s." + DELETED + " IS NOT DISTINCT FROM t." + DELETED;
        create(
                temporary("rows"),
                "SELECT s.* FROM " + copy(0) + " AS s ANTI JOIN " + temporary("old") + " AS t ON " + untouched);
        create(
                temporary("old"),
                "SELECT t.* FROM " + temporary("old") + " AS t ANTI JOIN " + copy(0) + " AS s ON " + untouched);
        StringBuilder origins = new StringBuilder();
        StringBuilder joins = new StringBuilder();
        StringBuilder weight = new StringBuilder("0");
        StringBuilder first = new StringBuilder();
        for (int column = 0; column < replaced.size(); column++) {
            measureUnread(column);
            origins.append(", o" + column + ".origin AS " + ORIGIN + column);
            joins.append(" LEFT JOIN " + temporary("origins" + column) + " AS o" + column + " ON o" + column
                    + ".placeholder = s." + Quotes.name(replaced.get(column)));
            weight.append(" + coalesce(o" + column + ".bytes, 0)");
            first.append("o" + column + ".origin, ");
        }
        // Rows are assigned to slices in the order in which their values are stored, so that a slice reads few row
        // groups.
        String place = "coalesce(" + first + "NULL::BIGINT)";
        create(
                temporary("changed"),
                "SELECT "
                        + target.columns().stream()
                                .map(column -> "s." + Quotes.name(column))
                                .collect(joining(", "))
                        + origins + ", CASE WHEN " + place + " IS NULL THEN -1 ELSE sum(greatest(" + weight + ", "
                        + slicing.smallRowBytes() + ")) OVER (ORDER BY " + place + " % " + tables.size() + ", " + place
                        + " ROWS UNBOUNDED PRECEDING) // " + slicing.bytes() + " END::BIGINT AS " + SLICE + " FROM "
                        + temporary("rows") + " AS s" + joins + " ORDER BY " + SLICE);

        drop(temporary("rows"));
        for (int index = 0; index < tables.size(); index++) {
            drop(copy(index));
        }
        for (int column = 0; column < replaced.size(); column++) {
            drop(temporary("origins" + column));
        }
    }

    /** Finds the sizes of those values of the table itself that changed rows keep. */
    private void measureUnread(int column) throws SQLException {
        String origins = temporary("origins" + column);
        String name = replaced.get(column);
        String range = session.queryText("SELECT coalesce(min(origin) // " + tables.size()
                + " || ' AND ' || max(origin) // "
                + tables.size() + ", '') FROM " + origins + " WHERE bytes = " + UNKNOWN + " AND placeholder IN (SELECT "
                + Quotes.name(name) + " FROM " + temporary("rows") + ")");
        if (!range.isEmpty()) {
            create(
                    temporary("sizes"),
                    "SELECT rowid * " + tables.size() + " AS origin, " + target.length(name) + " AS bytes FROM "
                            + target.from() + " WHERE rowid BETWEEN " + range);
            session.execute("UPDATE " + origins + " AS o SET bytes = s.bytes FROM " + temporary("sizes")
                    + " AS s WHERE o.origin = s.origin");
            drop(temporary("sizes"));
        }
    }

    private void writePending(long slice) throws SQLException {
        String rows = "(SELECT * FROM " + temporary("changed") + " WHERE " + SLICE + " = " + slice + ")";
        Map<String, String> values = new LinkedHashMap<>();
        target.columns().forEach(column -> values.put(column, "s." + Quotes.name(column)));
        values.put(TableMapping.DELETED, "TRUE");
        values.put(
                TableMapping.UPDATED_AT,
                "CASE WHEN s." + DELETED + " THEN " + TO_BE_DELETED + " ELSE " + TO_BE_LIVE + " END");
        StringBuilder joins = new StringBuilder();
        for (int column = 0; column < replaced.size(); column++) {
            String name = replaced.get(column);
            String origin = ORIGIN + column;
            List<Long> origins = session.query(
                    "SELECT DISTINCT " + origin + " FROM " + rows + " WHERE " + origin + " IS NOT NULL",
                    row -> row.getLong(1));
            if (!origins.isEmpty()) {
                if (create(temporary("values" + column), read(name, origins)) != origins.size()) {
                    throw new SQLTransientException("rows of " + mapping.target() + " have moved during its merge");
                }
                joins.append(" LEFT JOIN " + temporary("values" + column) + " AS v" + column + " ON v" + column
                        + ".origin = s." + origin);
                values.put(
                        name,
                        "CASE WHEN s." + origin + " IS NULL THEN s." + Quotes.name(name) + " ELSE v" + column
                                + ".value END");
            }
        }
        session.execute("INSERT INTO " + target.name + " SELECT " + String.join(", ", values.values()) + " FROM " + rows
                + " AS s" + joins);
    }

    private String read(String column, List<Long> origins) {
        return origins.stream()
                .collect(groupingBy(
                        origin -> (int) (origin % tables.size()),
                        Collectors.mapping(origin -> origin / tables.size(), Collectors.toList())))
                .entrySet()
                .stream()
                .map(rowIds -> {
                    MeasuredTable table = tables.get(rowIds.getKey());
                    return "SELECT rowid * " + tables.size() + " + " + rowIds.getKey() + " AS origin, "
                            + table.value(column) + " AS value FROM " + table.from() + " WHERE "
                            + MeasuredTable.isAmong(rowIds.getValue());
                })
                .collect(joining(" UNION ALL "));
    }

    private String bytes(String column) {
        return "_CDC_BYTES" + replaced.indexOf(column);
    }

    private String copy(int index) {
        return dialect.table(List.of(copies().target(), copies().journal(dialect), copies().load(dialect))
                .get(index));
    }

    private String temporary(String name) {
        return dialect.table(new TableId(Slicing.TEMPORARY_SCHEMA, id + name));
    }

    /** Creates a temporary table from a query, and returns how many rows it has. */
    private long create(String name, String query) throws SQLException {
        session.execute("CREATE OR REPLACE TEMPORARY TABLE " + name + " AS " + query);
        return session.queryLong("SELECT count(*) FROM " + name);
    }

    private void drop(String name) throws SQLException {
        session.execute("DROP TABLE IF EXISTS " + name);
    }

    private static String quoted(List<String> columns) {
        return columns.stream().map(Quotes::name).collect(joining(", "));
    }
}
