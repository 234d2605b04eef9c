package io.nificdc.engine.topic;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** The threads that wait for a destination. A fixed pool would start all of its threads, and each costs DuckDB fresh memory. */
final class FlushExecutor implements AutoCloseable {
    private static final int MOST_AT_WORK = 64;

    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("topic-writer-", 1).daemon().factory());
    private final Semaphore turns = new Semaphore(MOST_AT_WORK, /* fair= */ true);

    <T> Future<T> submit(Callable<T> work) {
        return threads.submit(() -> {
            turns.acquire();
            try {
                return work.call();
            } finally {
                turns.release();
            }
        });
    }

    /** For small work, which waits for no turn. */
    void execute(Runnable work) {
        threads.execute(work);
    }

    boolean isClosed() {
        return threads.isShutdown();
    }

    /** Does not wait. */
    @Override
    public void close() {
        threads.shutdown();
    }
}
