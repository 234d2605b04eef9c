package io.nificdc.engine.state;

/**
 * A table goes through log that its copy may reflect already. Nothing of it is merged before all of it is journaled.
 *
 * @param from changes up to this offset are void
 * @param until the copy reflects nothing after this offset
 */
public record Replay(Basis basis, long from, long until) {
    /** What the destination table holds. */
    public enum Basis {
        /** Everything up to {@code until}. */
        CURRENT,
        /** Somebody else's copy, with today's columns, as of an unknown moment. */
        ADOPTED,
        EMPTY
    }

    public Replay voidUpTo(long offset) {
        return new Replay(basis, Math.max(from, offset), until);
    }
}
