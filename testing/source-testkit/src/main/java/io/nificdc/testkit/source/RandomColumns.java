package io.nificdc.testkit.source;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Columns of random types for a differential test, named c0, c1 and so on. The first ones belong to the key. */
public final class RandomColumns {
    /** A type of the source, with a generator of its literals. */
    public record SourceType(String name, boolean canBeKey, Function<Random, String> value) {}

    private final Random random;
    private final int keyColumns;
    private final List<SourceType> types = new ArrayList<>();

    public RandomColumns(List<SourceType> choices, int count, int keyColumns, Random random) {
        this.random = random;
        this.keyColumns = keyColumns;
        while (types.size() < count) {
            SourceType type = choices.get(random.nextInt(choices.size()));
            if (type.canBeKey || !isKey(types.size())) {
                types.add(type);
            }
        }
    }

    private boolean isKey(int column) {
        return column < keyColumns;
    }

    public String definitions() {
        return each(column -> "c" + column + " " + types.get(column).name + (isKey(column) ? " NOT NULL" : ""));
    }

    /** Returns a PRIMARY KEY clause of these key columns and the others that are named. */
    public String primaryKey(String others) {
        return IntStream.range(0, keyColumns)
                .mapToObj(column -> "c" + column + ", ")
                .collect(joining("", "PRIMARY KEY (", others + ")"));
    }

    /** Returns a random literal for each column. */
    public String values() {
        return each(this::value);
    }

    /** Returns the assignment of a random value to a random column. */
    public String assignment() {
        int column = random.nextInt(types.size());
        return "c" + column + " = " + value(column);
    }

    private String value(int column) {
        return !isKey(column) && random.nextInt(5) == 0
                ? "NULL"
                : types.get(column).value.apply(random);
    }

    private String each(IntFunction<String> text) {
        return IntStream.range(0, types.size()).mapToObj(text).collect(joining(", "));
    }
}
