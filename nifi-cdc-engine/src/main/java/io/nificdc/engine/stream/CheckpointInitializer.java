package io.nificdc.engine.stream;

import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.error.TableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.InstallationCheck;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.DefectTransfer;
import io.nificdc.engine.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Gives a new state its first checkpoint. That is the end of the log, or the position of the last merge if this
 * connector takes over the destination of an earlier one.
 */
final class CheckpointInitializer {
    private final ConnectorContext context;
    private final Destination destination;
    private final LogReader.Settings settings;

    CheckpointInitializer(ConnectorContext context, LogReader.Settings settings) {
        this.context = context;
        this.destination = settings.destination();
        this.settings = settings;
    }

    void run(ConnectorState fresh) {
        CheckResult.requireAll(destination.check());
        InstallationCheck installation = new InstallationCheck(context.state(), destination);
        installation.takeOverIfAsked(fresh, settings.start().ingestion(), settings.source());
        installation.reconcile(fresh).ifPresent(controlState -> begin(fresh, controlState));
    }

    private void begin(ConnectorState fresh, ControlState controlState) {
        Position lastMerged = controlState.position();
        Position start = lastMerged == null ? settings.source().log().begin(fresh.installation()) : lastMerged;
        long addedAt = Math.max(
                context.clock().instant().getEpochSecond(),
                1
                        + controlState.generations().stream()
                                .mapToLong(Generation::addedAt)
                                .max()
                                .orElse(0));
        List<TableState> inherited = new ArrayList<>();
        // Nothing writes the status view before the state has a checkpoint, so it is still the earlier connector's.
        Map<TableId, KnownDefects> defects =
                destination.status().orElse(StatusSink.NONE).knownDefects();
        destination
                .tables()
                .ownedTables()
                .forEach((table, shapedBy) -> inherited.add(DefectTransfer.restore(
                        inherit(controlState, table, shapedBy, addedAt),
                        defects.getOrDefault(table, KnownDefects.NONE))));
        boolean isAtEarliest = lastMerged != null && settings.start().from() == StartSettings.From.EARLIEST;
        ConnectorState begun = context.state()
                .update(state ->
                        state.checkpoint() != null || !state.installation().equals(fresh.installation())
                                ? state
                                : state.withControlSchema(destination.controlSchema())
                                        .withCheckpoint(start)
                                        .withMerged(start)
                                        .withMerges(controlState.merges())
                                        .inherit(inherited, addedAt)
                                        .withStream(stream -> stream.withSettingsBeforeLoss(
                                                        settings.recovery().identity())
                                                .withRewind(isAtEarliest ? start : null)));
        inherited.stream()
                .filter(table -> table.capturing() && !begun.isCapturing(table.generation()))
                .forEach(table -> destination.staging().dropGeneration(table.generation()));
        if (lastMerged == null && start.equals(begun.merged())) {
            // An empty merge records the position in the destination. Without one, a connector that reads another
            // server could not tell that it must not take this destination over.
            destination.merges().commit(new Merge(fresh.installation(), controlState.merges(), start, List.of()));
        }
    }

    /**
     * Returns the state of a table that the earlier connector owned. Obsolete journals are dropped before each merge,
     * so a generation that still has a watermark was current at the last merge and needs no snapshot.
     */
    private TableState inherit(ControlState controlState, TableId table, int shapedBy, long addedAt) {
        TableState added = TableState.added(table, addedAt);
        Generation current = controlState.watermarks().keySet().stream()
                .filter(generation -> generation.table().equals(table)
                        && controlState.matchingGenerations().contains(generation))
                .reduce((one, other) -> other.supersedes(one) ? other : one)
                .orElse(null);
        if (current == null) {
            return added.loseCopy("the earlier connector was not replicating it at its last merge");
        }
        try {
            ReplicationSpec spec = destination.control().spec(current);
            if (shapedBy > current.number()) {
                return added.loseCopy("the earlier connector stopped in the middle of altering it");
            }
            Generation next =
                    new Generation(table, addedAt, controlState.newest(current).number() + 1);
            destination.staging().prepareWithoutSnapshot(next, spec, OptionalLong.of(controlState.watermark()));
            return added.claim(next, controlState.watermark()).inherit(spec);
        } catch (TableException failure) {
            return added.loseCopy(failure.reason());
        }
    }
}
