package io.nificdc.core.rules;

import io.nificdc.core.model.Definition;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of Column Filter JSON. Names match whatever their letter case, so that a slip there lets no secret through.
 *
 * @param released columns to copy although they are, or may be, excluded ones under a new name
 * @param purge whether excluded columns leave the destination table
 */
record ColumnFilter(
        List<String> included,
        @Nullable Pattern includedPattern,
        List<String> excluded,
        @Nullable Pattern excludedPattern,
        List<String> released,
        boolean purge,
        boolean forOneTable) {
    static final ColumnFilter NONE = new ColumnFilter(List.of(), null, List.of(), null, List.of(), false, false);
    static final List<String> FIELDS =
            List.of("included", "includedPattern", "excluded", "excludedPattern", "released", "purge");

    static ColumnFilter read(EntryFields entry) {
        if (Stream.of("included", "includedPattern", "excluded", "excludedPattern")
                .noneMatch(entry::has)) {
            throw new IllegalArgumentException(
                    "give at least one of included, includedPattern, excluded and excludedPattern");
        }
        ColumnFilter filter = new ColumnFilter(
                entry.names("included"),
                entry.pattern("includedPattern").orElse(null),
                entry.names("excluded"),
                entry.pattern("excludedPattern").orElse(null),
                entry.names("released"),
                entry.choice("purge", "false", "true"),
                entry.has("table"));
        if (entry.has("included") && filter.included.isEmpty() && filter.includedPattern == null) {
            throw new IllegalArgumentException(
                    "included is empty. Name the columns to copy, or leave the field out to copy all that are not excluded");
        }
        return filter;
    }

    boolean excludes(String column) {
        boolean includesAll = included.isEmpty() && includedPattern == null;
        return singlesOut(column) || !(includesAll || matches(included, includedPattern, column));
    }

    /** Whether it excludes a column in so many words, and not only by leaving it out. */
    boolean singlesOut(String column) {
        return matches(excluded, excludedPattern, column);
    }

    /** The names in it that should be columns of its table. */
    Stream<String> expectedColumns() {
        return forOneTable ? Stream.concat(included.stream(), excluded.stream()) : Stream.empty();
    }

    Definition.Purge purgeWith(Collection<String> heldBack) {
        return purge
                ? new Definition.Purge(
                        expressions(Stream.concat(excluded.stream(), heldBack.stream()), excludedPattern),
                        expressions(included.stream(), includedPattern))
                : Definition.Purge.NONE;
    }

    private static List<String> expressions(Stream<String> names, @Nullable Pattern pattern) {
        return Stream.concat(
                        names.distinct().map(Pattern::quote),
                        Stream.ofNullable(pattern).map(Pattern::pattern))
                .toList();
    }

    boolean releases(String column) {
        return matches(released, null, column);
    }

    private static boolean matches(List<String> names, @Nullable Pattern pattern, String column) {
        return names.stream().anyMatch(name -> isSame(name, column))
                || (pattern != null && pattern.matcher(column).matches());
    }

    /** An accented letter can be typed in two ways. */
    static boolean isSame(String name, String column) {
        return Normalizer.normalize(name, Normalizer.Form.NFC)
                .equalsIgnoreCase(Normalizer.normalize(column, Normalizer.Form.NFC));
    }

    /** Stands for the entry in the state. Part of the stored format. */
    String canonical() {
        return Arrays.asList(included, includedPattern, excluded, excludedPattern, released, purge)
                .toString();
    }
}
