package io.nificdc.api.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known to be wrong with a copy. The destination keeps this record for a connector that takes over.
 *
 * @param partialReason why the copy is partial, or null
 * @param drift why the copy may differ from its source, or null
 * @param nulled the columns that have NULL in place of some values
 */
public record KnownDefects(
        @Nullable String partialReason, @Nullable SuspectedDrift drift, List<String> nulled) {
    public static final KnownDefects NONE = new KnownDefects(null, null, List.of());
}
