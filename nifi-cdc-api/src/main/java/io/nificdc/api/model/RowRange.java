package io.nificdc.api.model;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose value in one column lies between two bounds, such as the rows of a partition. The source and every
 * destination must agree on which rows those are, so a range of text holds just one value. A list of ranges stands for
 * the rows in any of them, and an empty list stands for all rows.
 *
 * @param from the lowest value, written as in {@link ReplicationSpec.Inheritance}, or null if there is no lower bound
 * @param to the upper bound in the same form, or null if there is none
 */
public record RowRange(
        String column,
        ColumnType type,
        @Nullable String from,
        @Nullable String to,
        boolean includesTo) {

    public static RowRange only(String column, ColumnType type, String value) {
        return new RowRange(column, type, value, value, true);
    }

    /**
     * Returns the ranges if they can select rows of the copy, and otherwise an empty list, which means all rows. In a
     * table with a key, only key columns qualify, because a copy's other values may compare differently.
     */
    public static List<RowRange> within(TableSchema copied, List<RowRange> ranges) {
        boolean usable = ranges.stream()
                .allMatch(range -> copied.column(range.column)
                        .filter(column -> column.type().equals(range.type) && (column.key() || !copied.hasKey()))
                        .isPresent());
        return usable ? ranges : List.of();
    }

    /** Returns an SQL condition that selects the rows in any of the ranges. */
    public static String anyOf(List<RowRange> ranges, Function<RowRange, String> condition) {
        return ranges.isEmpty() ? "TRUE" : ranges.stream().map(condition).collect(joining(" OR ", "(", ")"));
    }

    /** Returns an SQL condition that selects the rows in this range. {@code literal} turns a bound into SQL. */
    public String condition(String columnInSql, UnaryOperator<String> literal) {
        if (from != null && from.equals(to) && includesTo) {
            return columnInSql + " = " + literal.apply(from);
        }
        List<String> conditions = new ArrayList<>(List.of(columnInSql + " IS NOT NULL"));
        if (from != null) {
            conditions.add(columnInSql + " >= " + literal.apply(from));
        }
        if (to != null) {
            conditions.add(columnInSql + (includesTo ? " <= " : " < ") + literal.apply(to));
        }
        return String.join(" AND ", conditions);
    }
}
