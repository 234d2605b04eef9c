package io.nificdc.engine.stream;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Ddl;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.Replay;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies one epoch's DDL statements to the tables. Where the destination can follow a statement, the table goes on
 * replicating. Otherwise the table is sent back for a snapshot.
 */
final class DdlHandler {
    private static final String ALTERED_DURING_SNAPSHOT = "it was altered during its snapshot";

    private final StateStore store;
    private final TableEvolver evolver;
    private final ChangeBuffer buffer;
    private final Supplier<Position> lastCommit;
    private final Set<TableId> dropped;

    DdlHandler(
            StateStore store,
            TableEvolver evolver,
            ConnectorState epochStart,
            ChangeBuffer buffer,
            Supplier<Position> lastCommit) {
        this.store = store;
        this.evolver = evolver;
        this.buffer = buffer;
        this.lastCommit = lastCommit;
        this.dropped = epochStart.tables().values().stream()
                .filter(TableState::dropped)
                .map(TableState::table)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /**
     * Applies one statement to one table.
     *
     * @param changes is null for a table that was added after the epoch began
     */
    void apply(TableState table, @Nullable TableChanges changes, long offset, Ddl ddl) {
        if (table.phase() == TablePhase.FAILED && offset > table.start()) {
            store.update(state -> state.stop(
                    table, TableException.reload(table.table(), "it had failed, and DDL may have fixed it")));
        }
        if (changes == null || (table.capturing() && !changes.wants(offset))) {
            return;
        }
        try {
            Optional<Replay.Basis> basis = changes.replayedOver(offset);
            if (basis.isPresent()) {
                ReplayDdlHandler.apply(changes, basis.get(), () -> evolver.spec(changes), offset, ddl);
                return;
            }
            switch (ddl) {
                case Ddl.Harmless unused -> evolver.refreshWarnings(table, changes);
                case Ddl.Truncate unused -> deleteAll(table, changes, offset);
                case Ddl.Drop unused -> drop(table, changes, offset);
                case Ddl.Create unused -> replace(table, "it was created again");
                case Ddl.Replace replace -> replace(table, replace.reason());
                case Ddl.CreateIfAbsent unused -> {
                    if (dropped.contains(table.table())) {
                        replace(table, "it was dropped and created again");
                    }
                }
                case Ddl.Alter alter -> alter(table, changes, offset, alter);
            }
        } catch (TableException failure) {
            TableException placed = failure.needsSnapshot()
                    ? TableException.reload(
                            table.table(),
                            failure.reason() + ", after " + lastCommit.get().label())
                    : failure;
            if (table.capturing()) {
                changes.stopUnlessCapturing(store.update(state -> state.stop(changes.generation(), placed)));
            }
        }
    }

    /**
     * Returns the source schema that the copy was made for, and queries the destination only if that differs from
     * today's. A table that differs during its snapshot is stopped at once, because some chunks may have seen the
     * change.
     */
    Optional<SourceTableSchema> expectedSchema(TableChanges changes, @Nullable SourceTableSchema today) {
        if (today != null && changes.hasSourceSchema(today)) {
            return Optional.of(today);
        }
        try {
            if (today != null
                    && store.read()
                            .at(changes.generation())
                            .filter(table -> table.phase() == TablePhase.INCREMENTAL_REPLICATION)
                            .isEmpty()) {
                throw TableException.reload(changes.generation().table(), ALTERED_DURING_SNAPSHOT);
            }
            return Optional.of(evolver.spec(changes).source());
        } catch (TableException failure) {
            changes.stopUnlessCapturing(store.update(state -> state.stop(changes.generation(), failure)));
            return Optional.empty();
        }
    }

    private void deleteAll(TableState table, TableChanges changes, long offset) {
        if (table.capturing()) {
            changes.deleteAll(evolver.spec(changes).schema(), offset);
        }
    }

    private void drop(TableState table, TableChanges changes, long offset) {
        if (!dropped.add(table.table())) {
            return;
        }
        buffer.defer(table.table(), gone -> gone.withDropped(true));
        if (table.phase() != TablePhase.INCREMENTAL_REPLICATION) {
            throw TableException.reload(table.table(), "it was dropped");
        }
        deleteAll(table, changes, offset);
    }

    private void replace(TableState table, String reason) {
        if (dropped.remove(table.table())) {
            // This write cannot wait for the checkpoint, or a merge might empty the copy just before the snapshot
            // fills it again.
            store.update(state -> state.change(table.table(), back -> back.withDropped(false)));
            buffer.defer(table.table(), back -> back.withDropped(false));
        }
        throw TableException.reload(table.table(), reason);
    }

    private void alter(TableState table, TableChanges changes, long offset, Ddl.Alter alter) {
        ColumnSelection earlier = changes.columnSelection();
        List<String> before = earlier.columns();
        try {
            if (table.phase() != TablePhase.INCREMENTAL_REPLICATION) {
                throw TableException.reload(table.table(), ALTERED_DURING_SNAPSHOT);
            }
            SourceTableSchema sourceSchema = evolver.spec(changes).source();
            before = earlier.fingerprint() == 0 ? before : sourceSchema.schema().names();
            Ddl.Altered altered = interpreting(table, () -> alter.applyTo(sourceSchema));
            evolver.evolve(changes, offset, alter.lineage(sourceSchema.schema().names()), altered);
            evolver.refreshWarnings(table, changes);
        } catch (TableException failure) {
            if (!before.isEmpty()) {
                trackRenamedColumns(table, changes, before, alter);
            }
            throw failure;
        }
    }

    /**
     * Follows renamed columns of a table that goes back for a snapshot, so that the snapshot knows the excluded
     * columns under their new names.
     */
    private void trackRenamedColumns(TableState table, TableChanges changes, List<String> before, Ddl.Alter alter) {
        ColumnLineage lineage = interpreting(table, () -> alter.lineage(before));
        // Columns that keep their names are left to the snapshot, which first checks that the filter fits.
        Predicate<String> isNewName = name -> lineage.names().contains(name)
                && !name.equals(lineage.formerNames().get(name));
        changes.selectColumns(evolver.rule(table.table())
                .remember(lineage.names(), isNewName, changes.columnSelection().after(lineage))
                .withFormerNames(lineage));
    }

    /** Interprets an ALTER statement, and asks for a snapshot if the statement does not fit the known columns. */
    private static <T> T interpreting(TableState table, Supplier<T> interpretation) {
        try {
            return interpretation.get();
        } catch (IllegalArgumentException e) {
            throw TableException.reload(table.table(), String.valueOf(e.getMessage()));
        }
    }
}
