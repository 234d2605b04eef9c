package io.nificdc.api.source;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The keys between two bounds, of which the source includes always the same one. A null bound is open. */
public record KeyRange(@Nullable String after, @Nullable String upTo) {
    /** The columns by which an index serves for ranges of a key: any that begins with the key does, and so does a unique one on a part of it. */
    public static Optional<List<String>> columnsFor(List<String> key, List<String> indexed, boolean unique) {
        return Optional.of(indexed.stream().limit(key.size()).toList())
                .filter(columns ->
                        !key.isEmpty() && (unique || indexed.size() >= key.size()) && key.containsAll(columns));
    }
}
