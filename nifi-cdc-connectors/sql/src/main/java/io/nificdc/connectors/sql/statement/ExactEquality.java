package io.nificdc.connectors.sql.statement;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.jdbc.Quotes;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SQL that tells whether rows hold the very same values. The destination's own equality takes 0 and -0 for one. */
public final class ExactEquality {
    private ExactEquality() {}

    /** Whether two values of this column can be equal and yet differ. */
    public static boolean isLoose(Column column) {
        return column.type().equals(ColumnType.DOUBLE);
    }

    /** What to group or partition by. */
    public static String groups(List<Column> columns) {
        return terms("", columns).collect(joining(", "));
    }

    /** True if the rows t and s have the same values. */
    public static String same(List<Column> columns) {
        return compared(columns, " IS NOT DISTINCT FROM ").collect(joining(" AND "));
    }

    /** Conditions of which one is true if the rows t and s differ, each after an OR. */
    public static String orDiffers(List<Column> columns) {
        return compared(columns, " IS DISTINCT FROM ")
                .map(condition -> " OR " + condition)
                .collect(joining());
    }

    private static Stream<String> compared(List<Column> columns, String operator) {
        List<String> left = terms("t.", columns).toList();
        List<String> right = terms("s.", columns).toList();
        return IntStream.range(0, left.size()).mapToObj(i -> left.get(i) + operator + right.get(i));
    }

    /** The text of a zero, and NULL for any other number. Not every destination has a function for a zero's sign, but each prints it. */
    public static String zero(String number) {
        return "CASE WHEN " + number + " = 0 THEN CAST(" + number + " AS VARCHAR) END";
    }

    /**
     * An order for picking any one of some repeated rows. DuckDB has a shortcut for an order of one column that can turn
     * -0 into 0, so a table with doubles gets a second.
     */
    public static String anyOrder(String first, List<Column> columns) {
        return columns.stream()
                .filter(ExactEquality::isLoose)
                .findFirst()
                .map(column -> first + ", " + Quotes.name(column.name()))
                .orElse(first);
    }

    private static Stream<String> terms(String alias, List<Column> columns) {
        return columns.stream().flatMap(column -> {
            String value = alias + Quotes.name(column.name());
            return isLoose(column) ? Stream.of(value, zero(value)) : Stream.of(value);
        });
    }
}
