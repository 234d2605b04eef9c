package io.nificdc.core.source;

import io.nificdc.core.model.Position;

/** Whether a source can go on from a position. */
public sealed interface Continuity {
    record Intact() implements Continuity {}

    /** It can, without a gap, from a place in another log. */
    record Elsewhere(Position position) implements Continuity {}

    /**
     * It cannot.
     *
     * @param mayLackChanges whether the source may have lost changes that were read from it, as in a restore
     */
    record Lost(String cause, boolean mayLackChanges) implements Continuity {}
}
