package io.nificdc.engine.topic;

import java.time.Duration;
import java.util.OptionalLong;

/**
 * Tracks how far one partition has been loaded, and whether it still makes progress. Only the polling thread calls
 * this class.
 */
final class PartitionProgress {
    /** A broker counts as silent after it has missed three polls of {@link BrokerMonitor}. */
    private static final long MAX_SILENCE_MILLIS = 15_000;

    /** A flush may take this long, because Snowpipe needs about a minute for a file. */
    private static final Duration MAX_FLUSH_TIME = Duration.ofMinutes(2);

    private OptionalLong next = OptionalLong.empty();
    private OptionalLong end = OptionalLong.empty();
    private long answeredAtMillis;
    private long movedAtMillis;

    /** An end offset that loading has not reached yet. The time since it was seen tells whether records are late. */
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

    /**
     * Notes that every record before the offset is stored or needs no row. Returns true if the partition has advanced
     * or has caught up.
     */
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

    /** Returns whether records have waited too long to be stored. The delay is as in {@link #isStalled}. */
    boolean isLate(Duration delay, long nowMillis) {
        return next.orElse(target) < target
                && nowMillis - targetSeenAtMillis > delay.plus(MAX_FLUSH_TIME).toMillis();
    }

    OptionalLong next() {
        return next;
    }

    /** Returns the lag in records, or empty if it is unknown. */
    OptionalLong lag(long nowMillis) {
        return next.isEmpty() || end.isEmpty() || isSilent(nowMillis)
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(0, end.getAsLong() - next.getAsLong()));
    }

    /** Returns why the partition is waiting, or an empty string if it is not. */
    String whyWaiting(boolean isWriting, Duration delay, long nowMillis) {
        if (isSilent(nowMillis)) {
            return "its broker does not answer";
        }
        if (!isStalled(delay, nowMillis)) {
            return "";
        }
        return isWriting
                ? "the destination has not answered for minutes"
                : "its broker has records, but does not send them";
    }

    private boolean isSilent(long nowMillis) {
        return nowMillis - answeredAtMillis > MAX_SILENCE_MILLIS;
    }

    /**
     * Returns whether loading has stood still for too long, given the delay by which rows are deliberately held back.
     */
    private boolean isStalled(Duration delay, long nowMillis) {
        return nowMillis - movedAtMillis > delay.plus(MAX_FLUSH_TIME).toMillis();
    }
}
