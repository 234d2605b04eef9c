package io.nificdc.engine.runtime;

import io.nificdc.api.destination.WritePacing;
import io.nificdc.api.error.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps many batches on their way to a destination whose commits take seconds. Some threads send batches while others
 * wait for the commits, oldest first. For any other destination, the caller's thread does both. This class is
 * thread-safe.
 */
public final class WritePipeline implements AutoCloseable {
    private static final long POLL_MILLIS = 100;

    /** Hears how the write of one batch has ended. Exactly one method is called, on a thread of the pipeline's caller. */
    public interface Listener {
        void finished(BatchWriter.Outcome outcome);

        /** The batch may not be stored, and must be submitted again. */
        void returnToQueue();
    }

    /** A write that has ended. It has neither an outcome nor a failure if it was given up before it began. */
    private record Ended(
            Listener listener,
            BatchWriter.@Nullable Outcome outcome,
            @Nullable Throwable failure) {}

    private final List<ExecutorService> pools = new ArrayList<>();
    private final Executor senders;
    private final Executor awaiters;
    private final BlockingQueue<Ended> ended = new LinkedBlockingQueue<>();
    private final AtomicInteger undelivered = new AtomicInteger();
    private final AtomicLong failures = new AtomicLong();
    private volatile boolean isFailing;

    public WritePipeline(WritePacing pacing) {
        senders = newExecutor("nifi-cdc-send-", pacing.concurrentWrites());
        awaiters = newExecutor("nifi-cdc-await-", pacing.concurrentWrites());
    }

    private Executor newExecutor(String name, int threads) {
        if (threads == 1) {
            return Runnable::run;
        }
        pools.add(Executors.newFixedThreadPool(
                threads, Thread.ofPlatform().name(name, 0).daemon().factory()));
        return pools.getLast();
    }

    /** Queues a write. It is given up if another write fails before it begins, since it would most likely fail too. */
    @SuppressWarnings("FutureReturnValueIgnored") // The last stage takes any failure.
    public void submit(Supplier<BatchWriter.Write> begin, Listener listener) {
        long failuresBefore = failures.get();
        undelivered.incrementAndGet();
        CompletableFuture.supplyAsync(
                        () -> failures.get() == failuresBefore
                                ? Optional.of(begin.get())
                                : Optional.<BatchWriter.Write>empty(),
                        senders)
                .thenApplyAsync(write -> write.map(BatchWriter.Write::finish), awaiters)
                .whenComplete((outcome, wrapped) -> {
                    if (wrapped != null) {
                        failures.incrementAndGet();
                    }
                    ended.add(
                            wrapped == null
                                    ? new Ended(listener, outcome.orElse(null), null)
                                    : new Ended(listener, null, wrapped.getCause()));
                });
    }

    public boolean isIdle() {
        return undelivered.get() == 0;
    }

    /** Tells the listeners of the writes that have ended, and then throws the first failure among those. */
    public void deliverEnded() {
        deliver(false);
    }

    /**
     * Runs work that submits writes, and then does what {@link #deliverEnded} does. After a failure, callers take turns
     * and each waits for all writes. An outage then fails every step, so that the backoff and health see it as one.
     */
    public int step(IntSupplier submitting) {
        if (!isFailing) {
            int submitted = submitting.getAsInt();
            deliver(false);
            return submitted;
        }
        synchronized (this) {
            int submitted = submitting.getAsInt();
            deliver(true);
            isFailing = false;
            return submitted;
        }
    }

    private void deliver(boolean waitsForAll) {
        Throwable first = null;
        for (Ended next = next(waitsForAll); next != null; next = next(waitsForAll)) {
            first = first == null ? next.failure : first;
            try {
                if (next.outcome == null) {
                    next.listener.returnToQueue();
                } else {
                    next.listener.finished(next.outcome);
                }
            } catch (RuntimeException e) {
                first = first == null ? e : first;
            } finally {
                undelivered.decrementAndGet();
            }
        }
        if (first != null) {
            isFailing = true;
            if (first instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) first;
        }
    }

    private @Nullable Ended next(boolean waits) {
        Ended next = ended.poll();
        try {
            while (next == null && waits && !isIdle()) {
                next = ended.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("interrupted while waiting for writes", e);
        }
        return next;
    }

    /** Gives up the writes that have not begun, waits for the others, and throws the first failure among them. */
    @Override
    public void close() {
        failures.incrementAndGet();
        try {
            deliver(true);
        } finally {
            pools.forEach(ExecutorService::shutdown);
        }
    }
}
