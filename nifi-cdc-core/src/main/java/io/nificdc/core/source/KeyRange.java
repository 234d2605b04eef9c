package io.nificdc.core.source;

import org.jspecify.annotations.Nullable;

/** The keys above {@code after}, up to and including {@code upTo}. A null bound is open. */
public record KeyRange(@Nullable String after, @Nullable String upTo) {}
