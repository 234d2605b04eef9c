package io.nificdc.servers.source;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Writes from a thread of its own, one transaction after another, until it is closed. */
public final class Traffic implements AutoCloseable {
    public interface Writer extends AutoCloseable {
        /** Returns false after a transient failure, such as a conflict or a restart. */
        boolean commit(Random random) throws SQLException, InterruptedException;

        @Override
        default void close() throws SQLException {}
    }

    private final FutureTask<Boolean> thread;
    private final AtomicLong transactions = new AtomicLong();
    private volatile boolean stopping;

    public Traffic(long seed, Duration pause, Writer writer) {
        thread = new FutureTask<>(() -> {
            try (writer) {
                Random random = new Random(seed);
                while (!stopping) {
                    if (writer.commit(random)) {
                        transactions.incrementAndGet();
                    }
                    Thread.sleep(pause);
                }
            }
            return true;
        });
        Thread.ofPlatform().daemon().name("traffic").start(thread);
    }

    public long transactions() {
        return transactions.get();
    }

    /** Waits for the last transaction, and throws if the writer has failed. */
    @Override
    public void close() {
        stopping = true;
        try {
            thread.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException("The traffic has failed: " + e.getMessage(), e);
        }
    }
}
