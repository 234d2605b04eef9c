package io.nificdc.connectors.sql.statement;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.jdbc.Quotes;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds SQL that tells whether rows hold exactly the same values. A warehouse's own equality treats 0 and -0 as
 * equal.
 */
public final class ExactEquality {
    private ExactEquality() {}

    /** Returns whether two values of this column can be equal in SQL and yet differ. */
    public static boolean hasSignedZeros(Column column) {
        return column.type().equals(ColumnType.DOUBLE);
    }

    /** Returns the expressions to group or partition by. */
    public static String groups(List<Column> columns) {
        return terms("", columns).collect(joining(", "));
    }

    /** Returns a condition that is true if the rows t and s have the same values. */
    public static String same(List<Column> columns) {
        return compared(columns, " IS NOT DISTINCT FROM ").collect(joining(" AND "));
    }

    /** Returns conditions, each after an OR, of which one is true if the rows t and s differ. */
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

    /**
     * Returns an expression that gives the text of a zero, and NULL for any other number. Not every warehouse has a
     * function for a zero's sign, but each prints the sign.
     */
    public static String zero(String number) {
        return "CASE WHEN " + number + " = 0 THEN CAST(" + number + " AS VARCHAR) END";
    }

    /**
     * Returns an order for picking any one of some repeated rows. DuckDB's top-N optimizer can turn -0 into 0 under an
     * order of one column, so a table with doubles gets a second column.
     */
    public static String anyOrder(String first, List<Column> columns) {
        return columns.stream()
                .filter(ExactEquality::hasSignedZeros)
                .findFirst()
                .map(column -> first + ", " + Quotes.name(column.name()))
                .orElse(first);
    }

    private static Stream<String> terms(String alias, List<Column> columns) {
        return columns.stream().flatMap(column -> {
            String value = alias + Quotes.name(column.name());
            return hasSignedZeros(column) ? Stream.of(value, zero(value)) : Stream.of(value);
        });
    }
}
