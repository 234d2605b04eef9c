package io.nificdc.core.source;

import io.nificdc.core.model.Position;

/** A place in the log, as an operator asks for it. */
public sealed interface Place {
    record Earliest() implements Place {}

    record Latest() implements Place {}

    /** The first that can be read after one that is lost. */
    record After(Position lost) implements Place {}

    record Typed(String text) implements Place {}
}
