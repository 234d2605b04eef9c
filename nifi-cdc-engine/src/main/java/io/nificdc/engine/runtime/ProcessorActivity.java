package io.nificdc.engine.runtime;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.error.UnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether one processor runs on this node, and whether its steps succeed. Thread-safe. */
public final class ProcessorActivity {
    /** A failure that one of the first retries mends is no condition. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final InstantSource clock;
    private @Nullable Instant startedAt;
    private @Nullable Instant failingSince;
    private @Nullable String trouble;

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

    /** Runs a step, and remembers how it ended. */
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
        trouble = null;
    }

    public synchronized void failed(String why) {
        failingSince = requireNonNullElse(failingSince, clock.instant());
        trouble = why;
    }

    /** Empty while it is stopped. */
    synchronized Optional<Instant> startedAt() {
        return Optional.ofNullable(startedAt);
    }

    /** The last error, once its steps have failed for a while. */
    public synchronized Optional<String> persistentFailure() {
        return failingSince == null || clock.instant().isBefore(failingSince.plus(PATIENCE))
                ? Optional.empty()
                : Optional.ofNullable(trouble);
    }
}
