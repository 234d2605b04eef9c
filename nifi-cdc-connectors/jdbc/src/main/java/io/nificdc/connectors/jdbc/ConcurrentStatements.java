package io.nificdc.connectors.jdbc;

import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs the same work for many items on a few threads, for a server whose statements mostly wait. */
public final class ConcurrentStatements {
    @FunctionalInterface
    public interface Task<T> {
        void run(T item) throws SQLException;
    }

    private ConcurrentStatements() {}

    /**
     * Runs a task for each item, and starts no more after a failure. It returns or throws only when no task is running,
     * so that the caller may then end a transaction. The first failure is the one thrown.
     */
    public static <T> void forEach(List<T> items, int atOnce, Task<T> task) throws SQLException {
        if (atOnce == 1 || items.size() < 2) {
            for (T item : items) {
                task.run(item);
            }
            return;
        }
        AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
        AtomicInteger finished = new AtomicInteger();
        try (ExecutorService threads = Executors.newFixedThreadPool(
                atOnce,
                Thread.ofPlatform().name("nifi-cdc-statement-", 0).daemon().factory())) {
            for (T item : items) {
                threads.execute(() -> {
                    try {
                        if (firstFailure.get() == null) {
                            task.run(item);
                            finished.incrementAndGet();
                        }
                    } catch (SQLException | RuntimeException | Error e) {
                        firstFailure.compareAndSet(null, e);
                    }
                });
            }
        }
        switch (firstFailure.get()) {
            case SQLException failure -> throw failure;
            case RuntimeException failure -> throw failure;
            case Error failure -> throw failure;
            case null, default -> {}
        }
        // An interruption makes the executor discard the tasks that it has not started.
        if (finished.get() < items.size()) {
            throw new SQLTransientException("interrupted while running statements");
        }
    }
}
