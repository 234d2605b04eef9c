package io.nificdc.api.source;

import io.nificdc.api.model.Position;

/** A place in the log as an operator asks for it, which {@link ChangeLog#locate} turns into a position. */
public sealed interface StartPoint {
    record Earliest() implements StartPoint {}

    record Latest() implements StartPoint {}

    /** The first readable position after a lost one. */
    record After(Position lost) implements StartPoint {}

    /** A position that the operator has typed, in the source's own notation. */
    record Typed(String text) implements StartPoint {}
}
