package io.nificdc.core.protocol;

import static java.util.Objects.requireNonNull;

import io.nificdc.core.destination.Catalog;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.SourceTable;
import io.nificdc.core.state.Phase;
import io.nificdc.core.state.State;
import io.nificdc.core.state.StateStore;
import io.nificdc.core.state.TableState;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes tables from NEW to SNAPSHOT_REPLICATION. */
final class SnapshotStarter {
    /** Each group costs an epoch. */
    private static final int GROUP_SIZE = 200;

    private final StateStore store;
    private final Source source;
    private final Destination destination;
    /** Tables that could not start. They are tried again after the next look at the source's tables. */
    private final Set<TableId> waiting = new HashSet<>();

    SnapshotStarter(StateStore store, Source source, Destination destination) {
        this.store = store;
        this.source = source;
        this.destination = destination;
    }

    void retryWaitingTables() {
        waiting.clear();
    }

    void startNewTables() {
        List<TableState> group = store.read().tablesIn(Phase.NEW).stream()
                .filter(table -> !waiting.contains(table.table()))
                .limit(GROUP_SIZE)
                .toList();
        if (group.isEmpty()) {
            return;
        }
        Position logEnd = source.now();
        Map<TableState, SourceTable> described = new LinkedHashMap<>();
        group.forEach(table -> attempt(table, logEnd, () -> described.put(table, source.describe(table.table()))));
        if (described.isEmpty()) {
            return;
        }
        Check.requireAll(source.check());
        new Installation(store, destination)
                .audit(store.read())
                .ifPresent(catalog -> start(prepare(described, catalog, logEnd), logEnd));
    }

    private Map<Generation, SourceTable> prepare(
            Map<TableState, SourceTable> described, Catalog catalog, Position logEnd) {
        Map<Generation, SourceTable> prepared = new LinkedHashMap<>();
        claim(described.keySet(), catalog, logEnd)
                .forEach((seen, claimed) -> attempt(claimed, logEnd, () -> {
                    SourceTable table = requireNonNull(described.get(seen));
                    destination.prepare(claimed.generation(), table.schema());
                    prepared.put(claimed.generation(), table);
                }));
        return prepared;
    }

    /** Returns the tables whose next generation this very call has won, before and after. */
    private Map<TableState, TableState> claim(Set<TableState> tables, Catalog catalog, Position logEnd) {
        Map<TableState, TableState> won = new LinkedHashMap<>();
        store.update(state -> {
            won.clear();
            State changed = state;
            for (TableState seen : tables) {
                if (isNew(state, seen.generation())) {
                    TableState claimed =
                            seen.claim(catalog.newest(seen.generation()).next(), logEnd.offset());
                    won.put(seen, claimed);
                    changed = changed.change(seen.generation(), table -> claimed);
                }
            }
            return changed;
        });
        return won;
    }

    /** The new epoch's reader begins at the checkpoint, so a snapshot must not start before that. */
    private void start(Map<Generation, SourceTable> prepared, Position logEnd) {
        if (prepared.isEmpty()) {
            return;
        }
        State started = store.update(state -> {
            State changed = state.nextEpoch(logEnd);
            long start = Math.max(
                    logEnd.offset(), requireNonNull(changed.checkpoint()).offset());
            for (Map.Entry<Generation, SourceTable> entry : prepared.entrySet()) {
                SourceTable described = entry.getValue();
                if (isNew(state, entry.getKey())) {
                    changed = changed.change(
                            entry.getKey(),
                            table ->
                                    table.startSnapshot(described.schema().fingerprint(), start, described.warnings()));
                }
            }
            return changed;
        });
        // Another planner has moved on meanwhile, and the sweep for that may be over.
        prepared.keySet().stream()
                .filter(generation -> started.at(generation).isEmpty())
                .forEach(destination::retire);
    }

    private static boolean isNew(State state, Generation generation) {
        return state.at(generation).filter(table -> table.phase() == Phase.NEW).isPresent();
    }

    private void attempt(TableState table, Position logEnd, Runnable work) {
        try {
            work.run();
        } catch (TableException trouble) {
            waiting.add(table.table());
            // A failed table keeps the log's end, so that only later DDL revives it.
            store.update(state -> isNew(state, table.generation())
                    ? state.change(
                                    table.generation(),
                                    current -> trouble.mendedBySnapshot()
                                            ? current
                                            : current.claim(current.generation(), logEnd.offset()))
                            .stop(table, trouble)
                    : state);
        }
    }
}
