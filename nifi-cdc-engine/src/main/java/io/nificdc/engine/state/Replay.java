package io.nificdc.engine.state;

/**
 * A table's pass through a range of the log that its copy may reflect already. None of the range is merged before all
 * of it is in the journal, so the copy never goes back in time.
 *
 * @param from changes up to this offset are ignored
 * @param until the copy reflects no change after this offset
 */
public record Replay(Basis basis, long from, long until) {
    /** What the copy holds when the replay begins. */
    public enum Basis {
        /** The copy has every change up to {@code until}. */
        CURRENT,
        /** The copy was made by somebody else. It has the current columns, and rows as of an unknown moment. */
        ADOPTED,
        EMPTY
    }

    public Replay discardUpTo(long offset) {
        return new Replay(basis, Math.max(from, offset), until);
    }
}
