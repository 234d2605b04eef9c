package io.nificdc.api.source;

import io.nificdc.api.model.Position;

/** The answer to whether a source can continue reading from a position. */
public sealed interface LogContinuity {
    /** The log continues from the position. */
    record Intact() implements LogContinuity {}

    /** Reading can continue without a gap from this position in another log, as after a failover. */
    record Elsewhere(Position position) implements LogContinuity {}

    /**
     * Reading cannot continue without a gap.
     *
     * @param cause the explanation for the user
     * @param mayLackChanges whether the source may have lost changes that were already read from it, as in a restore
     * @param isOtherLog whether the source is known to have a different log from the one that was read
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
