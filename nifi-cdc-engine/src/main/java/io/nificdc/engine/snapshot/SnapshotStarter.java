package io.nificdc.engine.snapshot;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceTable;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.runtime.LogEnd;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TableState;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** Takes tables from NEW to SNAPSHOT_REPLICATION. */
final class SnapshotStarter {
    private final ConnectorContext node;
    private final Source source;
    private final TableInitializer admission;

    SnapshotStarter(ConnectorContext node, Source source, Destination destination, SnapshotPlanner.Settings settings) {
        this.node = node;
        this.source = source;
        this.admission = new TableInitializer(
                node, source, destination, settings.rules(), new BySnapshot(destination, settings, node.clock()));
    }

    void startNewTables() {
        admission.prepareGroup(node.state().read()).ifPresent(group -> admission.retireUnused(group, start(group)));
    }

    /** The new epoch's reader begins at the checkpoint, so a snapshot must not start before that. */
    private ConnectorState start(TableInitializer.Group group) {
        Instant now = node.clock().instant();
        Position logEnd = group.tables().values().stream()
                        .anyMatch(table -> table.definition().source().has(SourceTableSchema.Trait.UNLOGGED_DDL))
                ? LogEnd.of(source, node.state().read())
                : group.logEnd();
        return node.state().update(state -> {
            if (!state.timeline().equals(group.logEnd().timeline())) {
                return state;
            }
            long start =
                    Math.max(logEnd.offset(), requireNonNull(state.checkpoint()).offset());
            // The reader may have found a crash since the tables were admitted.
            return TableInitializer.start(
                    state.nextEpoch(),
                    group,
                    (table, definition) -> table.verification().awaitsOperator()
                            ? table
                            : table.startSnapshot(definition, start, now));
        });
    }

    private record BySnapshot(Destination destination, SnapshotPlanner.Settings settings, InstantSource clock)
            implements TableInitializer.Way {
        @Override
        public boolean takes(TableState table) {
            return !settings.ingestion().adopts(table);
        }

        /** Only snapshots that the operator did not ask for have to wait. */
        @Override
        public Optional<String> obstacle(TableState table, SourceTable described, ReplicationSpec definition) {
            if (table.verification().awaitsOperator()) {
                return Optional.of(
                        "its copy may hold commits that the source has lost. Save what you need of it, then name it in Backfill Tables");
            }
            if (table.heals().due() && described.bytes() > settings.healBytes()) {
                return Optional.of(
                        "it is above Automatic Snapshot Size Limit. To read it again, name it in Backfill Tables");
            }
            return table.heals()
                    .pausedUntil(clock.instant())
                    .map(until ->
                            "it has been read again three times or more within an hour, so the next snapshot starts at "
                                    + until);
        }

        @Override
        public void prepare(Generation generation, ReplicationSpec definition) {
            if (settings.ingestion() == IngestionType.INCREMENTAL) {
                destination.adoption().ifPresent(tables -> tables.own(generation, definition));
            }
            destination.staging().prepare(generation, definition);
        }
    }
}
