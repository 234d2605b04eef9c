package io.nificdc.engine.runtime;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.error.UnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records whether one processor is running on this node, and whether its steps succeed. This class is thread-safe. */
public final class ProcessorActivity {
    /** Failures must last this long before health shows them, because the first retries fix most of them. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(10);

    private final InstantSource clock;
    private @Nullable Instant startedAt;
    private @Nullable Instant failingSince;
    private @Nullable String lastError;

    ProcessorActivity(InstantSource clock) {
        this.clock = clock;
    }

    public synchronized void start() {
        startedAt = clock.instant();
        succeeded();
    }

    public synchronized void stop() {
        startedAt = null;
    }

    /** Runs a step, and records whether it failed. */
    public <T> T step(Supplier<T> work) {
        try {
            T result = work.get();
            succeeded();
            return result;
        } catch (RuntimeException e) {
            failed(e instanceof UnavailableException ? String.valueOf(e.getMessage()) : e.toString());
            throw e;
        }
    }

    public synchronized void succeeded() {
        failingSince = null;
        lastError = null;
    }

    public synchronized void failed(String why) {
        failingSince = requireNonNullElse(failingSince, clock.instant());
        lastError = why;
    }

    /** Returns when the processor was started, or empty while it is stopped. */
    synchronized Optional<Instant> startedAt() {
        return Optional.ofNullable(startedAt);
    }

    /** Returns the last error, if the steps have kept failing for longer than the grace period. */
    public synchronized Optional<String> persistentFailure() {
        return failingSince == null || clock.instant().isBefore(failingSince.plus(GRACE_PERIOD))
                ? Optional.empty()
                : Optional.ofNullable(lastError);
    }
}
