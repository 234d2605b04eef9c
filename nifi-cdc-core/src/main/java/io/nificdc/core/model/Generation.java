package io.nificdc.core.model;

/**
 * A part of a table's life with one set of columns, begun by a snapshot or by DDL. It owns a journal, and is never used twice.
 *
 * @param addedAt when the table was put on the list, in epoch seconds
 */
public record Generation(TableId table, long addedAt, int number) {
    public Generation next() {
        return new Generation(table, addedAt, number + 1);
    }

    public boolean supersedes(Generation other) {
        return table.equals(other.table)
                && (addedAt == other.addedAt ? number > other.number : addedAt > other.addedAt);
    }
}
