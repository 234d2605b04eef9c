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

/** Limits the heap that all tasks together use for rows. Tasks wait for their share in order of arrival. */
public final class MemoryBudget {
    private static final Duration LONG_WAIT = Duration.ofSeconds(30);

    /** The budget that all connectors in a NiFi share. Half of the heap is left for NiFi and the garbage collector. */
    public static final MemoryBudget HEAP =
            new MemoryBudget(Runtime.getRuntime().maxMemory() / 2, LONG_WAIT);

    /** A value is in the heap up to this many times at once: as received, extracted, converted and in its batch. */
    private static final int COPIES = 4;

    private static final int UNIT_BYTES = 1024;

    /**
     * Reserved memory. The thread that took a lease must close it, and soon, because all connectors queue behind a
     * task that waits for the memory.
     */
    public interface Lease extends AutoCloseable {
        Lease NONE = () -> {};

        @Override
        void close();
    }

    private final int units;
    private final Duration longWait;
    private final Semaphore free;
    private final Set<Thread> holders = ConcurrentHashMap.newKeySet();

    /** Creates a budget whose waiting tasks report a warning after every {@code longWait}. */
    MemoryBudget(long bytes, Duration longWait) {
        this.longWait = longWait;
        this.units = Math.clamp(bytes / UNIT_BYTES, 1, Integer.MAX_VALUE);
        this.free = new Semaphore(units, /* fair= */ true);
    }

    /**
     * Waits until there is memory for rows of this size. Rows that exceed the budget take all of it. A thread that
     * already holds a lease never waits, because it could be waiting for itself.
     */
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

    /**
     * Waits for the memory. Another thread reports long waits, since waking up would cost this one its queue place.
     */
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
