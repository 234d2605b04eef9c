package io.nificdc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Ends a timeline at the checkpoint and begins the next one at another position. Every replicating table gets a new
 * journal, so that nothing which the old reader wrote past the checkpoint is ever merged.
 */
final class TimelineSwitcher {
    private final StateStore store;
    private final ControlStore control;
    private final Staging staging;

    TimelineSwitcher(StateStore store, ControlStore control, Staging staging) {
        this.store = store;
        this.control = control;
        this.staging = staging;
    }

    /** Returns whether the old journals hold nothing that still has to be merged. */
    static boolean isFullyMerged(ConnectorState state) {
        return state.isRereading()
                || state.tablesIn(TablePhase.INCREMENTAL_REPLICATION).stream()
                        .allMatch(table -> table.alterations().isEmpty()
                                && !requireNonNull(state.checkpoint()).isAfter(state.merged()));
    }

    /**
     * Freezes the checkpoint, and asks for a merge up to it. Returns the state once that merge is done, and empty
     * before then or if the checkpoint has moved since {@code seen}.
     */
    Optional<ConnectorState> requestMerge(ConnectorState seen) {
        ConnectorState held = store.update(state -> state.nextEpoch().withStream(stream -> stream.awaitingMerge(true)));
        return Optional.of(held)
                .filter(state -> isFullyMerged(state) && Objects.equals(state.checkpoint(), seen.checkpoint()));
    }

    /**
     * Switches the timeline in one write of the state. Nothing happens if a new epoch has begun since
     * {@link #requestMerge}, or if a snapshot has been published short of the checkpoint.
     *
     * @param start the new position, with the source's own offset
     * @param then receives the state on the new timeline, and must set each table's offsets
     */
    void switchTo(ConnectorState fullyMerged, Position start, UnaryOperator<ConnectorState> then) {
        long epoch = fullyMerged.epoch();
        ConnectorState claimed = store.update(state -> state.epoch() == epoch
                ? state.changeAll(
                        table -> table.phase() == TablePhase.INCREMENTAL_REPLICATION ? table.claimNext() : table)
                : state);
        if (claimed.epoch() != epoch || !isFullyMerged(claimed)) {
            return;
        }
        Position end = requireNonNull(claimed.checkpoint());
        Set<Generation> renewed = new HashSet<>();
        try {
            claimed.tablesIn(TablePhase.INCREMENTAL_REPLICATION).forEach(table -> renew(table, end, renewed));
            store.update(state -> state.epoch() != epoch
                    ? state
                    : then.apply(state.nextEpoch()
                            .changeAll(table -> table.capturing() && renewed.contains(table.newestClaim())
                                    ? table.renewed()
                                    : table.interrupted(state.merged()))
                            .withCheckpoint(end.followedBy(start))
                            .withStream(stream -> stream.awaitingMerge(false))));
        } finally {
            // If a table was stopped meanwhile, the staging cleaner may have run before its new journal existed.
            ConnectorState now = store.read();
            renewed.stream().filter(generation -> !now.isCapturing(generation)).forEach(staging::dropGeneration);
        }
    }

    private void renew(TableState table, Position end, Set<Generation> renewed) {
        try {
            ReplicationSpec spec = control.spec(table.generation());
            renewed.add(table.newestClaim());
            staging.prepareWithoutSnapshot(
                    table.newestClaim(),
                    spec,
                    table.isYetToCatchUp() ? OptionalLong.empty() : OptionalLong.of(end.offset()));
        } catch (TableException failure) {
            store.update(state -> state.stop(table.generation(), failure));
        }
    }
}
