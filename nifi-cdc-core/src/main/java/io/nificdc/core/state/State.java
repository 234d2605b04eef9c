package io.nificdc.core.state;

import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All that the protocol remembers outside the destination. It changes as a whole, by compare-and-set.
 *
 * @param installation a random id, shared with the destination's control table
 * @param epoch only the reader that holds it may move the checkpoint
 * @param checkpoint every change up to here is in a journal
 * @param merged every replicating table is current up to here
 * @param merges the destination has committed at least this many merges
 * @param lastAddedAt keeps the generations of a table apart when it is removed and added within one second
 * @param nextWindow when the merge window opens after its last long pause, in epoch seconds, or 0
 */
public record State(
        String installation,
        long epoch,
        @Nullable Position checkpoint,
        @Nullable Position merged,
        long merges,
        long lastAddedAt,
        long nextWindow,
        SortedMap<TableId, TableState> tables) {

    static State fresh() {
        return new State(UUID.randomUUID().toString(), 0, null, null, 0, 0, 0, Collections.emptySortedMap());
    }

    public List<TableState> tablesIn(Phase phase) {
        return tables.values().stream().filter(table -> table.phase() == phase).toList();
    }

    /** The table, unless it has left or has moved on to another generation. */
    public Optional<TableState> at(Generation generation) {
        return Optional.ofNullable(tables.get(generation.table())).filter(table -> table.owns(generation));
    }

    public boolean isCapturing(Generation generation) {
        return at(generation).filter(TableState::capturing).isPresent();
    }

    public Optional<Snapshot.Chunk> openChunk(Generation generation, int index) {
        return at(generation).map(TableState::snapshot).flatMap(snapshot -> snapshot.openChunk(index));
    }

    /** Fences the reader. The very first epoch begins at {@code logEnd}. */
    public State nextEpoch(Position logEnd) {
        return new State(
                installation,
                epoch + 1,
                checkpoint == null ? logEnd : checkpoint,
                merged,
                merges,
                lastAddedAt,
                nextWindow,
                tables);
    }

    public State withCheckpoint(Position position) {
        return new State(installation, epoch, position, merged, merges, lastAddedAt, nextWindow, tables);
    }

    public State mergedUpTo(Position position) {
        return position.isAfter(merged)
                ? new State(installation, epoch, checkpoint, position, merges, lastAddedAt, nextWindow, tables)
                : this;
    }

    public State withMerges(long count) {
        return new State(installation, epoch, checkpoint, merged, count, lastAddedAt, nextWindow, tables);
    }

    public State withNextWindow(Instant opening) {
        return new State(
                installation, epoch, checkpoint, merged, merges, lastAddedAt, opening.getEpochSecond(), tables);
    }

    /** Adds and removes tables, so that exactly these are left. */
    public State select(Set<TableId> selected, Instant now) {
        if (selected.equals(tables.keySet())) {
            return this;
        }
        long addedAt = Math.max(now.getEpochSecond(), lastAddedAt + 1);
        SortedMap<TableId, TableState> kept = new TreeMap<>();
        selected.forEach(table -> kept.put(table, tables.getOrDefault(table, TableState.added(table, addedAt))));
        return new State(
                installation,
                epoch,
                checkpoint,
                merged,
                merges,
                addedAt,
                nextWindow,
                Collections.unmodifiableSortedMap(kept));
    }

    /** Changes a table, unless news of this generation comes too late. */
    public State change(Generation generation, UnaryOperator<TableState> change) {
        return at(generation).map(change).map(this::with).orElse(this);
    }

    /** Changes a table, unless it has left. */
    public State change(TableId table, UnaryOperator<TableState> change) {
        return Optional.ofNullable(tables.get(table))
                .map(change)
                .map(this::with)
                .orElse(this);
    }

    /** Stops a table for trouble with one of its journals or its load table, unless it has been stopped since. */
    public State stop(Generation generation, TableException trouble) {
        return change(generation, table -> table.capturing() ? table.stop(trouble, merged) : table);
    }

    /** Stops a table for trouble that was met in the given state of it, unless it has been stopped since. */
    public State stop(TableState seen, TableException trouble) {
        return change(
                seen.generation(),
                table -> table.phase() == seen.phase() || table.capturing() ? table.stop(trouble, merged) : table);
    }

    private State with(TableState table) {
        SortedMap<TableId, TableState> changed = new TreeMap<>(tables);
        changed.put(table.table(), table);
        return new State(
                installation,
                epoch,
                checkpoint,
                merged,
                merges,
                lastAddedAt,
                nextWindow,
                Collections.unmodifiableSortedMap(changed));
    }
}
