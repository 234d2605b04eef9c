package io.nificdc.connectors.duckdb.slice;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A DuckDB table whose values may be too large to join, sort or group. The queries here only read through the values,
 * which takes the memory of one row group.
 */
public final class MeasuredTable {
    private static final Set<String> UNBOUNDED_TYPES = Set.of("VARCHAR", "JSON", "BLOB");

    final String name;

    private final Session session;
    private final Slicing slicing;
    private final Map<String, ExistingColumn> existing;
    private final List<String> columns;

    /** The bytes of the longest value that each text or binary column has held. */
    private final Map<String, Long> longest = new LinkedHashMap<>();

    public MeasuredTable(Session session, Warehouse warehouse, Slicing slicing, TableId table) throws SQLException {
        this.session = session;
        this.slicing = slicing;
        name = warehouse.dialect().table(table);
        existing = warehouse.columns(session, table);
        columns = List.copyOf(existing.keySet());
        List<String> unbounded = columns.stream()
                .filter(column -> UNBOUNDED_TYPES.contains(type(column)))
                .toList();
        if (!unbounded.isEmpty()) {
            String lengths = unbounded.stream()
                    .map(column -> "CAST(stats(" + value(column) + ").max_string_length AS BIGINT)")
                    .collect(joining(", "));
            session.query("SELECT " + lengths + " FROM " + from() + " LIMIT 1", row -> {
                for (int i = 0; i < unbounded.size(); i++) {
                    longest.put(unbounded.get(i), row.getLong(i + 1));
                }
                return row;
            });
        }
    }

    List<String> columns() {
        return columns;
    }

    String type(String column) {
        return requireNonNull(existing.get(column)).type();
    }

    long longest(String column) {
        return longest.getOrDefault(column, 0L);
    }

    /** Returns an upper bound for the bytes that one row has in these columns. */
    long width(Collection<String> among) {
        return among.stream().mapToLong(this::longest).sum();
    }

    /** Returns the table for a FROM clause, with its columns renamed by position so that none hides DuckDB's rowid. */
    String from() {
        return name + columns.stream().map(this::value).collect(joining(", ", " AS t (", ")"));
    }

    /** Returns a column's name as {@link #from} gives it. */
    String value(String column) {
        return "c" + columns.indexOf(column);
    }

    String length(String column) {
        return (type(column).equals("BLOB") ? "octet_length(" : "strlen(") + value(column) + ")";
    }

    /** Returns an expression for the bytes that a row has in these columns. */
    String size(Collection<String> among) {
        return among.stream()
                .filter(column -> longest(column) > 0)
                .map(column -> " + coalesce(" + length(column) + ", 0)")
                .collect(joining("", "0", ""));
    }

    /** Sums the bytes in these columns over the rows that meet a condition and are large in them. */
    long largeBytes(Collection<String> among, String condition) throws SQLException {
        return width(among) <= slicing.smallRowBytes()
                ? 0
                : session.queryLong("SELECT sum(bytes) FILTER (bytes > " + slicing.smallRowBytes() + ") FROM (SELECT "
                        + size(among) + " AS bytes FROM " + from() + " WHERE " + condition + ")");
    }

    long largeBytes(String condition) throws SQLException {
        return largeBytes(columns, condition);
    }

    /**
     * A list of rowids lets DuckDB skip row groups, and unlike a subquery never puts the table's rows into a hash
     * table.
     */
    static String isAmong(List<Long> rowIds) {
        return rowIds.stream().map(String::valueOf).collect(joining(", ", "rowid IN (", ")"));
    }

    /** Copies the table a slice at a time. The copy gets its name only once it is complete. */
    public void copyTo(Dialect dialect, TableId copy) throws SQLException {
        String draft = dialect.table(new TableId(copy.schema(), copy.name() + "_UNFINISHED"));
        session.execute("CREATE OR REPLACE TABLE " + draft + " AS SELECT * FROM " + name + " LIMIT 0");
        slicing.endSlice();
        for (String range : session.query(
                "SELECT min(id) || ' AND ' || max(id) FROM (SELECT id, sum(bytes) OVER (ORDER BY id) // "
                        + slicing.bytes()
                        + " AS slice FROM (SELECT rowid AS id, " + size(columns) + " AS bytes FROM " + from()
                        + " OFFSET 0)) GROUP BY slice ORDER BY slice",
                row -> row.getString(1))) {
            session.execute("INSERT INTO " + draft + " SELECT * FROM " + from() + " WHERE rowid BETWEEN " + range);
            slicing.endSlice();
        }
        session.execute("ALTER TABLE " + draft + " RENAME TO " + Quotes.name(copy.name()));
    }
}
