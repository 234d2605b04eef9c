package io.nificdc.api.source;

import io.nificdc.api.model.Position;

/** A place in the log, as an operator asks for it. */
public sealed interface StartPoint {
    record Earliest() implements StartPoint {}

    record Latest() implements StartPoint {}

    /** The first that can be read after one that is lost. */
    record After(Position lost) implements StartPoint {}

    record Typed(String text) implements StartPoint {}
}
