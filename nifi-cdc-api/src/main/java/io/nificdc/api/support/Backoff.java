package io.nificdc.api.support;

import java.time.Duration;

/**
 * A delay that doubles from {@code first} up to {@code longest}. A backoff only computes delays: it keeps no state,
 * reads no clock and never sleeps, so a task on a shared thread can use it to decide when to try again.
 */
public record Backoff(Duration first, Duration longest) {
    public Backoff {
        if (!first.isPositive() || longest.compareTo(first) < 0) {
            throw new IllegalArgumentException("A backoff cannot grow from " + first + " to " + longest);
        }
    }

    /** Returns a backoff whose delay never grows. */
    public static Backoff fixed(Duration delay) {
        return new Backoff(delay, delay);
    }

    /** Returns the delay after this many failures in a row: zero after none, and the first delay after one. */
    public Duration after(long failures) {
        Duration delay = Duration.ZERO;
        for (long i = 0; i < failures && !delay.equals(longest); i++) {
            delay = next(delay);
        }
        return delay;
    }

    /** Returns the delay that follows the previous one. Zero is followed by the first delay. */
    public Duration next(Duration previous) {
        Duration doubled = previous.multipliedBy(2);
        if (doubled.compareTo(first) < 0) {
            return first;
        }
        return doubled.compareTo(longest) > 0 ? longest : doubled;
    }
}
