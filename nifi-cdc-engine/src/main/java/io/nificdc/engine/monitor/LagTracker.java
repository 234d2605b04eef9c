package io.nificdc.engine.monitor;

import io.nificdc.api.model.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** How long the oldest change after a moving position has waited. It goes by our own clock wherever it can. */
public final class LagTracker {
    private static final int MOST_SAMPLES = 2000;

    /** When the log was first seen to reach an offset. */
    private record Sample(long offset, Instant seen) {}

    private final List<Sample> unpassed = new ArrayList<>();
    private String server = "";
    private boolean hasCaughtUp;

    /** Takes the end of the log as the source gives it. */
    public void note(Position logEnd, Instant now) {
        if (!logEnd.timeline().server().equals(server)) {
            server = logEnd.timeline().server();
            unpassed.clear();
            hasCaughtUp = false;
        }
        if (unpassed.size() >= MOST_SAMPLES) {
            // The one that stays of each pair takes over the other's changes, so the lag is never understated.
            for (int i = 0; i + 1 < unpassed.size(); i++) {
                unpassed.set(i, new Sample(unpassed.remove(i + 1).offset, unpassed.get(i).seen));
            }
        }
        if (unpassed.isEmpty() || unpassed.getLast().offset < logEnd.offset()) {
            unpassed.add(new Sample(logEnd.offset(), now));
        }
    }

    /** For a backlog from before the first note, the source's clock tells. */
    public Duration of(Position position, Instant now) {
        if (position.timeline().server().equals(server)) {
            long offset = position.inSource().offset();
            hasCaughtUp |= unpassed.removeIf(sample -> sample.offset <= offset);
        }
        if (unpassed.isEmpty()) {
            return Duration.ZERO;
        }
        Instant seen = unpassed.getFirst().seen;
        Instant since =
                hasCaughtUp ? seen : position.sourceTime().filter(seen::isAfter).orElse(seen);
        return Duration.ofSeconds(Math.max(0, Duration.between(since, now).toSeconds()));
    }
}
