package io.nificdc.connectors.sql.merge;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.Generation;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** What earlier merges have found out and put off, for the merges that follow. This class is thread-safe. */
final class MergeHistory {
    /** A journal that has had this many keys merged is pruned without waiting for its interval. */
    private static final long LARGE_JOURNAL = 100_000;

    /**
     * A generation that has been merged since the start. Its times go by the source's clock.
     *
     * @param unprunedKeys how many keys have been merged since the journal was pruned
     */
    private record Merged(TableMapping mapping, Instant inspectedAt, Instant prunedAt, long unprunedKeys) {}

    /** How many merges in a row have found a journal incomplete. */
    final AtomicInteger incompleteInARow = new AtomicInteger();

    private final Warehouse warehouse;
    private final Map<Generation, Merged> merged = new ConcurrentHashMap<>();

    MergeHistory(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** Returns the mapping of a table that need not be inspected in this merge. */
    Optional<TableMapping> inspected(Merge merge, Merge.Step step) {
        return Optional.ofNullable(merged.get(step.generation()))
                .filter(last -> step.preparation() instanceof Merge.Preparation.None)
                .filter(last -> warehouse
                        .policies()
                        .recheckInterval()
                        .filter(interval -> isDue(step, interval, last.inspectedAt, merge))
                        .isEmpty())
                .map(Merged::mapping);
    }

    /** Returns whether a merge has to prune a table's journal. Call this once the table's rows are merged. */
    boolean needsPruning(Merge merge, TableMerge table) {
        Merge.Step step = table.step();
        Duration interval = warehouse.statementLimits().pruneInterval();
        if (interval.isZero()
                || step.kept().hasObsoleteScan()
                || step.deletes().strategy() == DeleteRule.Strategy.HARD
                || unprunedKeys(table) >= LARGE_JOURNAL) {
            return true;
        }
        Merged last = merged.get(step.generation());
        // A journal from before a restart may hold any number of merged changes, and a new one holds none.
        return last == null
                ? step.preparation() instanceof Merge.Preparation.None
                : isDue(step, interval, last.prunedAt, merge);
    }

    private long unprunedKeys(TableMerge table) {
        Merged last = merged.get(table.step().generation());
        return (last == null ? 0 : last.unprunedKeys)
                + Math.max(table.result().changedKeys(), table.step().sent().rows());
    }

    /** Each table's intervals begin at another moment, so that no single merge has this work for all tables. */
    private static boolean isDue(Merge.Step step, Duration interval, Instant last, Merge merge) {
        long length = interval.toSeconds();
        long shift = Math.floorMod(Fingerprints.of(step.generation().table().toString()), length);
        return (last.getEpochSecond() + shift) / length != (timeOf(merge).getEpochSecond() + shift) / length;
    }

    private static Instant timeOf(Merge merge) {
        return merge.upTo().sourceTime().orElseGet(Instant::now);
    }

    void noteCommitted(Merge merge, TableMerge table, boolean wasInspected, boolean wasPruned) {
        Merged last = merged.get(table.step().generation());
        merged.put(
                table.step().generation(),
                new Merged(
                        table.mapping(),
                        last == null || wasInspected ? timeOf(merge) : last.inspectedAt,
                        last == null || wasPruned ? timeOf(merge) : last.prunedAt,
                        wasPruned ? 0 : unprunedKeys(table)));
    }

    void forget(Generation generation) {
        merged.remove(generation);
    }
}
