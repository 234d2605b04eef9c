package io.nificdc.engine.topic;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/**
 * Runs the work that blocks on the destination or the brokers. Threads are started on demand, because a fixed pool
 * would start all of its threads, and DuckDB allocates fresh memory for each.
 */
final class FlushExecutor implements AutoCloseable {
    private static final int MAX_CONCURRENT_TASKS = 64;

    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("topic-writer-", 1).daemon().factory());
    private final Semaphore permits = new Semaphore(MAX_CONCURRENT_TASKS, /* fair= */ true);

    <T> Future<T> submit(Callable<T> work) {
        return threads.submit(() -> {
            permits.acquire();
            try {
                return work.call();
            } finally {
                permits.release();
            }
        });
    }

    /** Runs a short task at once, regardless of the limit on concurrent tasks. */
    void execute(Runnable work) {
        threads.execute(work);
    }

    boolean isClosed() {
        return threads.isShutdown();
    }

    /** Refuses new tasks, without waiting for those that are running. */
    @Override
    public void close() {
        threads.shutdown();
    }
}
