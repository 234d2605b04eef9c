package io.nificdc.engine.state;

/**
 * The number of rows that were sent to a journal and that no merge has seen yet. The merge counts the journal's rows
 * too, and so detects a destination that has lost a batch, as in a restore. This count may be too low, but is never
 * too high.
 *
 * @param generation the number of the journal's generation
 * @param after an offset before all counted rows
 * @param lastOrdinal the ordinal of the newest row, by which a batch is recognised that has been counted before
 */
public record JournalRowCount(int generation, long after, long rows, long lastOrdinal) {
    JournalRowCount plus(JournalRowCount batch) {
        return new JournalRowCount(generation, Math.min(after, batch.after), rows + batch.rows, batch.lastOrdinal);
    }

    /** Subtracts the rows that a merge up to an offset has checked for. Repeating the call changes nothing. */
    JournalRowCount minus(long seenAfter, long seenRows, long upTo) {
        return after == seenAfter && upTo > after
                ? new JournalRowCount(generation, upTo, rows - seenRows, lastOrdinal)
                : this;
    }
}
