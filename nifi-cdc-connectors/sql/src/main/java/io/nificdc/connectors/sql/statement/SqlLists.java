package io.nificdc.connectors.sql.statement;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Helps to write statements that cover many rows or tables. */
public final class SqlLists {
    /** Snowflake advises that a statement stays under 1 MB, its parameters included. */
    private static final int ROWS_PER_STATEMENT = 100;

    /** A list may have 16,384 expressions in Snowflake. */
    private static final int SHORT_ROWS_PER_STATEMENT = 500;

    private SqlLists() {}

    /** Does what {@link #perStatement} does, for rows that hold names and short texts but no schema. */
    public static <T> List<List<T>> shortRowsPerStatement(List<T> rows) {
        return split(rows, SHORT_ROWS_PER_STATEMENT);
    }

    /** Splits rows into as many as one statement should have. */
    public static <T> List<List<T>> perStatement(List<T> rows) {
        return split(rows, ROWS_PER_STATEMENT);
    }

    public static <T> List<List<T>> split(List<T> all, int size) {
        return IntStream.range(0, Math.ceilDiv(all.size(), size))
                .mapToObj(part -> all.subList(part * size, Math.min(all.size(), (part + 1) * size)))
                .toList();
    }

    /** Returns a row's SQL once for each of the rows, with commas between. */
    public static String repeat(String row, List<?> rows) {
        return String.join(", ", Collections.nCopies(rows.size(), row));
    }

    /** Returns the parameters of all the rows in order. */
    public static <T> Object[] parameters(List<T> rows, Function<T, Object[]> ofRow) {
        return rows.stream().map(ofRow).flatMap(Arrays::stream).toArray();
    }
}
