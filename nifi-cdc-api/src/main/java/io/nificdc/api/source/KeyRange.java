package io.nificdc.api.source;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The keys between two bounds, in a text form that only the source interprets. A range includes exactly one of its
 * bounds, and always the same one, so that adjacent ranges do not overlap. A null bound is open.
 */
public record KeyRange(@Nullable String after, @Nullable String upTo) {
    /**
     * Returns the columns by which an index can divide a table into key ranges, or empty if it cannot. An index can if
     * it begins with the key's columns, or if it is a unique index on some of them.
     */
    public static Optional<List<String>> columnsFor(List<String> key, List<String> indexed, boolean unique) {
        return Optional.of(indexed.stream().limit(key.size()).toList())
                .filter(columns ->
                        !key.isEmpty() && (unique || indexed.size() >= key.size()) && key.containsAll(columns));
    }
}
