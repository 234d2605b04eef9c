package io.nificdc.api.support;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
import io.nificdc.api.error.UnavailableException;
import java.time.Duration;
import java.util.function.Predicate;

/** Repeats a query on the calling thread, which sleeps in between, until the answer is the awaited one. */
public final class Polling {
    /** One poll, which may throw a checked exception such as {@link java.sql.SQLException}. */
    @FunctionalInterface
    public interface Query<T, E extends Exception> {
        T get() throws E;
    }

    private Polling() {}

    /** Polls until a condition holds, and returns false if the timeout came first. */
    public static <E extends Exception> boolean until(Duration timeout, Backoff pauses, Query<Boolean, E> condition)
            throws E {
        return until(timeout, pauses, condition, Boolean::booleanValue);
    }

    /**
     * Polls until an answer satisfies {@code isDone} or the timeout has passed, and returns the last answer. The query
     * runs at least once, even if the timeout is zero or negative. An exception of the query ends the polling and is
     * thrown unchanged.
     *
     * @throws UnavailableException if the thread is interrupted, in which case its interrupt flag stays set
     */
    @SuppressWarnings("unchecked") // The query's E is the only checked exception besides the interruption.
    public static <T, E extends Exception> T until(
            Duration timeout, Backoff pauses, Query<T, E> query, Predicate<? super T> isDone) throws E {
        RetryPolicyBuilder<T> policy = RetryPolicy.<T>builder()
                .handleIf((answer, failure) -> failure == null && !isDone.test(answer))
                .withDelayFn(context -> pauses.after(context.getAttemptCount()))
                .withMaxRetries(0);
        if (timeout.isPositive()) {
            policy.withMaxRetries(-1).withMaxDuration(timeout);
        }
        try {
            return Failsafe.with(policy.build()).get(query::get);
        } catch (FailsafeException e) {
            if (e.getCause() instanceof InterruptedException) {
                Thread.currentThread().interrupt();
                throw new UnavailableException("interrupted while waiting", e.getCause());
            }
            if (e.getCause() instanceof Exception cause) {
                throw (E) cause;
            }
            throw e;
        }
    }
}
