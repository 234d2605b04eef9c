package io.nificdc.connectors.postgresql.catalog;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.RowRange;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.value.TextFormat;
import io.nificdc.connectors.postgresql.value.TypeMapping;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.postgresql.core.Oid;

/**
 * The values of the first column of its parent's partition key that a partition accepts.
 *
 * @param text the bound as the server prints it, from FOR VALUES on
 */
record PartitionBound(String column, int keyColumns, String text) {
    /**
     * The query leaves out keys that are expressions, or that have their own operator class or a nondeterministic
     * collation. pg_get_expr is given no table, so that it takes no lock.
     */
    private static final String QUERY = """
    SELECT c.oid, attname, partnatts, pg_get_expr(c.relpartbound, 0)
    FROM pg_class AS c JOIN pg_inherits ON inhrelid = c.oid JOIN pg_partitioned_table ON partrelid = inhparent
      JOIN pg_attribute ON attrelid = inhparent AND attnum = partattrs[0] JOIN pg_opclass AS o ON o.oid = partclass[0]
    WHERE c.oid = ANY (?::oid[]) AND opcdefault
      AND NOT EXISTS (SELECT FROM pg_collation WHERE oid = partcollation[0] AND NOT collisdeterministic)""";

    private static final String RANGE = "FOR VALUES FROM ";
    private static final String LIST = "FOR VALUES IN ";
    private static final Pattern VALUE = Pattern.compile("'(?:[^']|'')*+'|[\\w.+-]++");

    /** The types that every destination orders as the server does. */
    private static final Set<Integer> ORDERED =
            Set.of(Oid.INT2, Oid.INT4, Oid.INT8, Oid.NUMERIC, Oid.DATE, Oid.TIMESTAMP, Oid.TIMESTAMPTZ);

    static Map<Long, PartitionBound> of(Session session, long[] partitions) throws SQLException {
        return session
                .query(
                        QUERY,
                        row -> Map.entry(
                                row.getLong(1), new PartitionBound(row.getString(2), row.getInt(3), row.getString(4))),
                        partitions)
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    boolean isRange() {
        return text.startsWith(RANGE);
    }

    /**
     * Returns the partition's rows as ranges, or nothing if the destination cannot select them, as for a hash or a
     * default partition.
     */
    List<RowRange> ranges(TypeMapping mapping, boolean isEnum) {
        boolean ordered = ORDERED.contains((int) mapping.base()) && mapping.form() != TextFormat.TEXT;
        if (isRange() && ordered) {
            List<String> values = valuesAfter(RANGE);
            // With several key columns the upper bound is inclusive, because rows at it may be below it in the next
            // column. A bound that not every destination accepts is left open.
            return List.of(new RowRange(
                    column,
                    mapping.type(),
                    value(values.getFirst(), mapping).orElse(null),
                    value(values.get(keyColumns + 1), mapping).orElse(null),
                    keyColumns > 1));
        }
        if (text.startsWith(LIST) && (ordered || isEnum || mapping.base() == Oid.TEXT || mapping.base() == Oid.UUID)) {
            List<String> values = valuesAfter(LIST);
            List<RowRange> ranges = values.stream()
                    .flatMap(value -> value(value, mapping).stream())
                    .map(value -> RowRange.only(column, mapping.type(), value))
                    .toList();
            return ranges.size() == values.size() ? ranges : List.of();
        }
        return List.of();
    }

    private List<String> valuesAfter(String start) {
        return VALUE.matcher(text.substring(start.length()))
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /**
     * Returns a bound's value, unless it is open or has a backslash, which destinations read differently in a literal.
     */
    private static Optional<String> value(String printed, TypeMapping mapping) {
        if (printed.matches("NULL|MINVALUE|MAXVALUE") || printed.contains("\\")) {
            return Optional.empty();
        }
        return mapping.form()
                .asDefault(
                        printed.startsWith("'")
                                ? printed.substring(1, printed.length() - 1).replace("''", "'")
                                : printed);
    }
}
