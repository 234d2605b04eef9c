package io.nificdc.engine.state;

/**
 * How many rows a journal has been sent that no merge has seen yet. The merge counts them, which tells a destination that
 * has lost a batch, as by a restore. It may count too few, but never too many.
 *
 * @param generation the number of the journal's generation
 * @param after an offset before all of them
 * @param lastOrdinal that of the newest, which tells a batch that has been counted before
 */
public record JournalRowCount(int generation, long after, long rows, long lastOrdinal) {
    JournalRowCount plus(JournalRowCount batch) {
        return new JournalRowCount(generation, Math.min(after, batch.after), rows + batch.rows, batch.lastOrdinal);
    }

    /** Takes off the rows that a merge up to an offset has looked for. A repeat changes nothing. */
    JournalRowCount minus(long seenAfter, long seenRows, long upTo) {
        return after == seenAfter && upTo > after
                ? new JournalRowCount(generation, upTo, rows - seenRows, lastOrdinal)
                : this;
    }
}
