package io.nificdc.api.model;

import java.util.Comparator;

/**
 * A period of a table's replication with one set of columns, begun by a snapshot or by DDL. Each generation has its
 * own journal and is never reused, so late writes for an old generation cannot reach a newer one.
 *
 * @param addedAt when the table was selected for replication, in epoch seconds
 * @param number counts the generations since then
 */
public record Generation(TableId table, long addedAt, int number) implements Comparable<Generation> {
    private static final Comparator<Generation> ORDER = Comparator.comparing(Generation::table)
            .thenComparingLong(Generation::addedAt)
            .thenComparingInt(Generation::number);

    /** Orders by table, and then from old to new. */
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
