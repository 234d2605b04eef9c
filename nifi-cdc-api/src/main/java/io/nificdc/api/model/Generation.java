package io.nificdc.api.model;

import java.util.Comparator;

/**
 * A part of a table's life with one set of columns, begun by a snapshot or by DDL. It owns a journal, and is never used twice.
 *
 * @param addedAt when the table was put on the list, in epoch seconds
 */
public record Generation(TableId table, long addedAt, int number) implements Comparable<Generation> {
    private static final Comparator<Generation> ORDER = Comparator.comparing(Generation::table)
            .thenComparingLong(Generation::addedAt)
            .thenComparingInt(Generation::number);

    /** By table, and then from old to new. */
    @Override
    public int compareTo(Generation other) {
        return ORDER.compare(this, other);
    }

    public Generation next() {
        return new Generation(table, addedAt, number + 1);
    }

    public boolean supersedes(Generation other) {
        return table.equals(other.table) && compareTo(other) > 0;
    }
}
