package io.nificdc.core.source;

import org.jspecify.annotations.Nullable;

/** The keys between two bounds, of which the source includes always the same one. A null bound is open. */
public record KeyRange(@Nullable String after, @Nullable String upTo) {}
