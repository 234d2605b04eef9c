package io.nificdc.api.source;

import io.nificdc.api.model.Position;

/** Whether a source can go on from a position. */
public sealed interface LogContinuity {
    record Intact() implements LogContinuity {}

    /** It can, without a gap, from a place in another log. */
    record Elsewhere(Position position) implements LogContinuity {}

    /**
     * It cannot.
     *
     * @param mayLackChanges whether the source may have lost changes that were read from it, as in a restore
     * @param isOtherLog whether the source is known to have another log than the one that was read
     */
    record Lost(String cause, boolean mayLackChanges, boolean isOtherLog) implements LogContinuity {
        public Lost(String cause, boolean mayLackChanges) {
            this(cause, mayLackChanges, false);
        }

        public static Lost toOtherLog(String cause) {
            return new Lost(cause, true, true);
        }
    }
}
