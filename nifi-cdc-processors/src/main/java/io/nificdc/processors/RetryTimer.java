package io.nificdc.processors;

import io.nificdc.api.support.Backoff;
import java.time.Duration;

/** Tells a processor whether the delay after its last failure has passed, so that no thread has to sleep. */
final class RetryTimer {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(8));

    /** The delay is reset after this long without a failure, because an idle processor never reports success. */
    private static final Duration RESET_AFTER = Duration.ofMinutes(1);

    private Duration delay = Duration.ZERO;
    private long failedAtNanos;

    synchronized boolean isWaiting() {
        return delay.isPositive() && System.nanoTime() - failedAtNanos < delay.toNanos();
    }

    synchronized void failed() {
        if (System.nanoTime() - failedAtNanos > RESET_AFTER.toNanos()) {
            reset();
        }
        delay = BACKOFF.next(delay);
        failedAtNanos = System.nanoTime();
    }

    synchronized void reset() {
        delay = Duration.ZERO;
    }
}
