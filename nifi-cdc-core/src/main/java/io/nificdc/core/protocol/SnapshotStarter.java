package io.nificdc.core.protocol;

import static java.util.Objects.requireNonNull;

import io.nificdc.core.destination.Catalog;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.rules.ColumnChoice;
import io.nificdc.core.rules.ColumnRule;
import io.nificdc.core.rules.ColumnRules;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.SourceTable;
import io.nificdc.core.state.Phase;
import io.nificdc.core.state.State;
import io.nificdc.core.state.StateStore;
import io.nificdc.core.state.TableState;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes tables from NEW to SNAPSHOT_REPLICATION. */
final class SnapshotStarter {
    /** Each group costs an epoch. */
    private static final int GROUP_SIZE = 200;

    private record Wanted(Definition definition, ColumnChoice choice, List<String> warnings) {}

    private final Node node;
    private final StateStore store;
    private final Source source;
    private final Destination destination;
    private final ColumnRules rules;
    private final SnapshotGate gate;

    /** Tables that could not start. They are tried again after the next look at the source's tables. */
    private final Set<TableId> waiting = new HashSet<>();

    SnapshotStarter(Node node, Source source, Destination destination, SnapshotPlanner.Settings settings) {
        this.node = node;
        this.store = node.state();
        this.source = source;
        this.destination = destination;
        this.rules = settings.rules();
        this.gate = new SnapshotGate(source, settings.healBytes());
    }

    void retryWaitingTables() {
        waiting.clear();
    }

    void startNewTables() {
        State state = store.read();
        List<TableState> group = state.tablesIn(Phase.NEW).stream()
                .filter(table -> !waiting.contains(table.table()) && !gate.awaitsReader(table, state))
                .limit(GROUP_SIZE)
                .toList();
        if (group.isEmpty()) {
            return;
        }
        Position logEnd = source.now();
        Map<TableState, Wanted> described = new LinkedHashMap<>();
        group.forEach(table ->
                attempt(table, logEnd, () -> admit(table, state).ifPresent(wanted -> described.put(table, wanted))));
        if (described.isEmpty()) {
            return;
        }
        Check.requireAll(source.check());
        new Installation(store, destination)
                .audit(store.read())
                .ifPresent(catalog -> start(prepare(described, catalog, logEnd), logEnd));
    }

    private Optional<Wanted> admit(TableState table, State seen) {
        ColumnRule rule = rules.of(table.table());
        SourceTable described = source.describe(table.table());
        Optional<String> obstacle = gate.obstacle(table, described, node.clock().instant())
                .or(() -> rule.hasFilter()
                        ? Optional.empty()
                        : SnapshotGate.unfilteredTwin(table, described.declaration(), seen));
        if (obstacle.isPresent()) {
            waiting.add(table.table());
            store.update(state -> state.change(
                    table.generation(), held -> held.withNotes(notes -> notes.withObstacle(obstacle.get()))));
            return Optional.empty();
        }
        if (!gate.hasChoiceFor(table, described.declaration())) {
            return Optional.empty();
        }
        ColumnChoice choice = rule.choose(described.declaration(), table.choice());
        Definition definition = rule.define(described.declaration(), choice);
        described.rows(definition.schema());

        return Optional.of(new Wanted(definition, choice, source.warnings(table.table(), choice.key())));
    }

    private Map<Generation, Wanted> prepare(Map<TableState, Wanted> described, Catalog catalog, Position logEnd) {
        Map<Generation, Wanted> prepared = new LinkedHashMap<>();
        claim(described.keySet(), catalog, logEnd)
                .forEach((seen, claimed) -> attempt(claimed, logEnd, () -> {
                    Wanted wanted = requireNonNull(described.get(seen));
                    destination.prepare(claimed.generation(), wanted.definition);
                    prepared.put(claimed.generation(), wanted);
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
                    Generation next = catalog.newest(seen.generation()).next();
                    changed = changed.change(seen.generation(), table -> table.claim(next, logEnd.offset()));
                    won.put(seen, changed.at(next).orElseThrow());
                }
            }
            return changed;
        });
        return won;
    }

    /** The new epoch's reader begins at the checkpoint, so a snapshot must not start before that. */
    private void start(Map<Generation, Wanted> prepared, Position logEnd) {
        if (prepared.isEmpty()) {
            return;
        }
        Instant now = node.clock().instant();
        State started = store.update(state -> {
            State changed = state.nextEpoch(logEnd);
            long start = Math.max(
                    logEnd.offset(), requireNonNull(changed.checkpoint()).offset());
            for (Map.Entry<Generation, Wanted> entry : prepared.entrySet()) {
                Wanted wanted = entry.getValue();
                if (isNew(state, entry.getKey())) {
                    changed = changed.change(
                            entry.getKey(),
                            table -> table.startSnapshot(wanted.definition, start, now)
                                    .withChoice(wanted.choice)
                                    .withNotes(notes -> notes.withWarnings(wanted.warnings)));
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
            store.update(state -> isNew(state, table.generation())
                    ? state.change(
                                    table.generation(),
                                    current -> trouble.mendedBySnapshot() ? current : failingAt(logEnd, current))
                            .stop(table, trouble)
                    : state);
        }
    }

    /** A failed table keeps the log's end and the rule, so that only later DDL or another rule revives it. */
    private TableState failingAt(Position logEnd, TableState table) {
        return table.claim(table.generation(), logEnd.offset())
                .withChoice(rules.of(table.table()).choose(table.choice().columns(), List.of(), table.choice()));
    }
}
