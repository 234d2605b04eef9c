package io.nificdc.engine.state;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table's snapshots that nobody asked for.
 *
 * @param due whether the next snapshot is one
 * @param starts of those in the hour before the last, in epoch seconds
 */
public record ResnapshotHistory(boolean due, List<Long> starts) {
    static final ResnapshotHistory NONE = new ResnapshotHistory(false, List.of());
    private static final int AT_ONCE = 3;
    private static final Duration MEMORY = Duration.ofHours(1);
    private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);
    private static final int MOST_DOUBLINGS = 4;

    ResnapshotHistory needed() {
        return new ResnapshotHistory(true, starts);
    }

    ResnapshotHistory started(Instant now) {
        return due
                ? new ResnapshotHistory(
                        false,
                        Stream.concat(recent(now), Stream.of(now.getEpochSecond()))
                                .toList())
                : this;
    }

    /** When the next may start, unless that is now. */
    public Optional<Instant> pausedUntil(Instant now) {
        long beyond = recent(now).count() - AT_ONCE;
        if (!due || beyond < 0) {
            return Optional.empty();
        }
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(beyond, MOST_DOUBLINGS));
        return Optional.of(Instant.ofEpochSecond(starts.getLast()).plus(pause)).filter(now::isBefore);
    }

    private Stream<Long> recent(Instant now) {
        return starts.stream().filter(start -> start > now.minus(MEMORY).getEpochSecond());
    }
}
