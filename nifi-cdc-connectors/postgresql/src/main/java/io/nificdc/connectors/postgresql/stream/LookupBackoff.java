package io.nificdc.connectors.postgresql.stream;

import io.nificdc.api.model.SuspectedDrift;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Decides when one table's lookups are skipped. Lookups run on the reader's thread, so all tables wait for them. */
final class LookupBackoff {
    static final SuspectedDrift LOCKED =
            SuspectedDrift.missedChanges("it was locked when values that the log lacks were to be looked up");
    static final SuspectedDrift SLOW =
            SuspectedDrift.missedChanges("looking up values that the log lacks took too long");

    private static final long LOCK_RETRY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long SLOW_NANOS = Duration.ofMillis(500).toNanos();

    /**
     * A slow lookup earns a pause of this many times its duration, so slow lookups take about a tenth of the reader's
     * time.
     */
    private static final int PAUSE_PER_LOOKUP = 10;

    /**
     * Lookups are skipped only once this much pause has accumulated, so that a table that seldom changes keeps them.
     */
    private static final long CREDIT_NANOS = Duration.ofMinutes(1).toNanos();

    private final LongSupplier nanoTime;
    private boolean locked;
    private long lockedAt;
    private long pausedUntil;

    LookupBackoff(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.pausedUntil = nanoTime.getAsLong();
    }

    /** Returns why the table's lookups are skipped, or empty if it may be queried now. */
    Optional<SuspectedDrift> reason() {
        long now = nanoTime.getAsLong();
        if (locked && now - lockedAt < LOCK_RETRY_NANOS) {
            return Optional.of(LOCKED);
        }
        return pausedUntil - now > CREDIT_NANOS ? Optional.of(SLOW) : Optional.empty();
    }

    boolean wasLocked() {
        return locked;
    }

    void noteLocked(boolean isLocked) {
        locked = isLocked;
        lockedAt = nanoTime.getAsLong();
    }

    void noteDuration(long nanos) {
        if (nanos >= SLOW_NANOS) {
            long now = nanoTime.getAsLong();
            pausedUntil = now + Math.max(0, pausedUntil - now) + PAUSE_PER_LOOKUP * nanos;
        }
    }
}
