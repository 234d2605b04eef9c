package io.nificdc.engine.topic;

import java.time.Duration;
import java.util.OptionalLong;

/** How far one partition has come, and whether it still moves. Only the polling thread calls it. */
final class PartitionProgress {
    /** Three looks of {@link BrokerMonitor}. */
    private static final long LONGEST_SILENCE_MILLIS = 15_000;

    /** Snowpipe takes about a minute for a file. */
    private static final Duration LONGEST_FLUSH = Duration.ofMinutes(2);

    private OptionalLong next = OptionalLong.empty();
    private OptionalLong end = OptionalLong.empty();
    private long answeredAtMillis;
    private long movedAtMillis;

    /** An end that has not been reached yet, and when it was seen. */
    private long target;

    private long targetSeenAtMillis;

    PartitionProgress(long nowMillis) {
        answeredAtMillis = nowMillis;
        movedAtMillis = nowMillis;
    }

    void resumeAt(long offset, long nowMillis) {
        next = OptionalLong.of(offset);
        end = OptionalLong.empty();
        target = Math.min(target, offset);
        answeredAtMillis = nowMillis;
    }

    /** All before the offset is stored, or needs no row. Returns whether that is progress, or there is none to make. */
    boolean reach(long offset, long nowMillis) {
        boolean moved = offset > next.orElse(offset) || lag(nowMillis).orElse(1) == 0;
        next = OptionalLong.of(offset);
        if (moved) {
            movedAtMillis = nowMillis;
        }
        return moved;
    }

    void brokerAnswered(long nowMillis) {
        answeredAtMillis = nowMillis;
    }

    void endsAtLeastAt(long offset, long nowMillis) {
        end = OptionalLong.of(Math.max(offset, end.orElse(offset)));
        if (next.orElse(target) >= target) {
            target = end.getAsLong();
            targetSeenAtMillis = nowMillis;
        }
    }

    /** See {@link #isStalled}. */
    boolean isLate(Duration delay, long nowMillis) {
        return next.orElse(target) < target
                && nowMillis - targetSeenAtMillis > delay.plus(LONGEST_FLUSH).toMillis();
    }

    OptionalLong next() {
        return next;
    }

    /** In records. */
    OptionalLong lag(long nowMillis) {
        return next.isEmpty() || end.isEmpty() || isSilent(nowMillis)
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(0, end.getAsLong() - next.getAsLong()));
    }

    boolean isSilent(long nowMillis) {
        return nowMillis - answeredAtMillis > LONGEST_SILENCE_MILLIS;
    }

    /** The delay is how long the settings hold rows back on purpose. */
    boolean isStalled(Duration delay, long nowMillis) {
        return nowMillis - movedAtMillis > delay.plus(LONGEST_FLUSH).toMillis();
    }
}
