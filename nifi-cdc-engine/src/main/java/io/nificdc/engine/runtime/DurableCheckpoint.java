package io.nificdc.engine.runtime;

import io.nificdc.api.model.Position;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the latest checkpoint that a power cut cannot undo. The state reaches the disk only some time after it is
 * written, so a source must keep its log from here and not from the newest checkpoint.
 */
public final class DurableCheckpoint {
    private record Seen(Position checkpoint, Instant at) {}

    private final InstantSource clock;
    private final Duration syncDelay;
    private final Deque<Seen> unsynced = new ArrayDeque<>();
    private @Nullable Position durable;

    DurableCheckpoint(InstantSource clock, Duration syncDelay) {
        this.clock = clock;
        this.syncDelay = syncDelay;
    }

    /**
     * Records the state's present checkpoint, and returns the durable one. The result is empty while no checkpoint of
     * the present timeline is known to be durable.
     */
    public synchronized Optional<Position> upTo(Position checkpoint) {
        Instant now = clock.instant();
        if (unsynced.isEmpty() || !unsynced.getLast().checkpoint.equals(checkpoint)) {
            unsynced.add(new Seen(checkpoint, now));
        }
        while (!unsynced.isEmpty() && !unsynced.getFirst().at.plus(syncDelay).isAfter(now)) {
            durable = unsynced.removeFirst().checkpoint;
        }
        return Optional.ofNullable(durable).filter(old -> old.timeline().equals(checkpoint.timeline()));
    }
}
