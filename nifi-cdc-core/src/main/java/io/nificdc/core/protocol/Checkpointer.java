package io.nificdc.core.protocol;

import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.state.State;
import io.nificdc.core.state.StateStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** Moves the checkpoint of one epoch over stretches of the log that are durable, leaving no gap. Thread-safe. */
final class Checkpointer {
    /** What a stretch of the log held for one table. */
    record Changed(Generation generation, long lastChange, Map<String, Long> nulled) {}

    private record Stretch(Delivery delivery, Position commit, List<Changed> tables) {}

    private final StateStore store;
    private final long epoch;
    private final Deque<Stretch> pending = new ArrayDeque<>();

    Checkpointer(StateStore store, long epoch) {
        this.store = store;
        this.epoch = epoch;
    }

    /** Begins the next stretch. Its changes may go on past {@code commit}, into a transaction that is still open. */
    synchronized Delivery open(Position commit, List<Changed> tables) {
        Delivery delivery = new Delivery(state -> state.epoch() == epoch, this::advance);
        pending.add(new Stretch(delivery, commit, tables));
        return delivery;
    }

    synchronized int pendingStretches() {
        return pending.size();
    }

    synchronized boolean hasLostBatch() {
        return pending.stream().anyMatch(stretch -> stretch.delivery.isLost());
    }

    synchronized void advance() {
        List<Stretch> durable = pending.stream()
                .takeWhile(stretch -> stretch.delivery.isDurable())
                .toList();
        if (!durable.isEmpty()) {
            store.update(state -> state.epoch() == epoch ? pass(state, durable) : state);
            pending.removeIf(durable::contains);
        }
    }

    private static State pass(State state, List<Stretch> stretches) {
        State passed = state.withCheckpoint(stretches.getLast().commit);
        for (Stretch stretch : stretches) {
            for (Changed changed : stretch.tables) {
                passed = passed.change(
                        changed.generation,
                        table -> table.changedAt(changed.lastChange).plusNulled(changed.nulled));
            }
        }
        return passed;
    }
}
