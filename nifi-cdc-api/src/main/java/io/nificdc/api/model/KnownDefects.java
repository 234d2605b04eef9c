package io.nificdc.api.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known to be wrong with a copy. The destination keeps it for a connector that takes over.
 *
 * @param partialReason why the copy is partial
 * @param nulled the columns that have NULL in place of some values
 */
public record KnownDefects(
        @Nullable String partialReason, @Nullable SuspectedDrift drift, List<String> nulled) {
    public static final KnownDefects NONE = new KnownDefects(null, null, List.of());
}
