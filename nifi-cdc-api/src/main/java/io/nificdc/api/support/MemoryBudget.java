package io.nificdc.api.support;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.ValueLimit;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The heap that all tasks share for rows, in bytes. A task waits its turn until its part is free. */
public final class MemoryBudget {
    private static final Duration LONG_WAIT = Duration.ofSeconds(30);

    /** All connectors in a NiFi share its heap, and so this. The other half is NiFi's own and the collector's. */
    public static final MemoryBudget HEAP =
            new MemoryBudget(Runtime.getRuntime().maxMemory() / 2, LONG_WAIT);

    /** A value is in the heap up to this many times at once: as read, as taken out, as converted and in its batch. */
    private static final int COPIES = 4;

    private static final int UNIT_BYTES = 1024;

    /** Must be closed by the thread that took it, and soon: all connectors queue behind a task that waits for it. */
    public interface Lease extends AutoCloseable {
        Lease NONE = () -> {};

        @Override
        void close();
    }

    private final int units;
    private final Duration longWait;
    private final Semaphore free;
    private final Set<Thread> holders = ConcurrentHashMap.newKeySet();

    /** @param longWait a task that waits reports it each time that this has passed */
    MemoryBudget(long bytes, Duration longWait) {
        this.longWait = longWait;
        this.units = Math.clamp(bytes / UNIT_BYTES, 1, Integer.MAX_VALUE);
        this.free = new Semaphore(units, /* fair= */ true);
    }

    /** Rows too large for the budget take all of it. A thread that has a lease never waits, as it might for itself. */
    public Lease reserve(long rowBytes, Reporter reporter) {
        Thread holder = Thread.currentThread();
        if (holders.contains(holder)) {
            return Lease.NONE;
        }
        int taken = Math.clamp(rowBytes / UNIT_BYTES * COPIES, 0, units);
        try {
            acquire(taken, reporter);
        } catch (InterruptedException e) {
            holder.interrupt();
            throw new UnavailableException("interrupted while waiting for memory", e);
        }
        holders.add(holder);
        return () -> {
            if (holders.remove(holder)) {
                free.release(taken);
            }
        };
    }

    /** Another thread does the reporting, since a task that woke up for it would lose its place in the queue. */
    private void acquire(int taken, Reporter reporter) throws InterruptedException {
        if (free.tryAcquire(taken, 0, TimeUnit.SECONDS)) {
            return;
        }
        AtomicBoolean waiting = new AtomicBoolean(true);
        reportLater(waiting, taken, longWait, reporter);
        try {
            free.acquire(taken);
        } finally {
            waiting.set(false);
        }
    }

    private void reportLater(AtomicBoolean waiting, int taken, Duration waitedByThen, Reporter reporter) {
        CompletableFuture.delayedExecutor(longWait.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> {
                    if (waiting.get()) {
                        reporter.report(
                                Reporter.Level.WARNING,
                                "A task has waited " + waitedByThen.toSeconds() + " s for " + megabytes(taken)
                                        + " MB of the "
                                        + megabytes(units) + " MB that all connectors in this NiFi share for rows."
                                        + " Look for a source or a destination that is slow to answer, or give NiFi more heap.");
                        reportLater(waiting, taken, waitedByThen.plus(longWait), reporter);
                    }
                });
    }

    private static long megabytes(int units) {
        return Math.ceilDiv((long) units * UNIT_BYTES, ValueLimit.MEGABYTE);
    }
}
