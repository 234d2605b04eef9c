package io.nificdc.sandbox.mysql;

import io.nificdc.connectors.sql.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Writes to MySQL from a thread of its own, one transaction after another, until it is closed. It outlasts a restart. */
public final class Traffic implements AutoCloseable {
    @FunctionalInterface
    public interface Transaction {
        void run(Session session, Random random) throws SQLException;
    }

    private static final int DEADLOCK = 1213;
    private static final String CONNECTION_LOST = "08";
    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(100);

    private final FutureTask<Boolean> writer;
    private final AtomicLong transactions = new AtomicLong();
    private volatile boolean stopping;

    public Traffic(LocalMySql mysql, long seed, Duration pause, Transaction transaction) {
        writer = new FutureTask<>(() -> {
            Random random = new Random(seed);
            while (!stopping) {
                try (Session session = mysql.admin()) {
                    while (!stopping) {
                        commit(session, random, transaction);
                        Thread.sleep(pause);
                    }
                } catch (SQLException e) {
                    if (!String.valueOf(e.getSQLState()).startsWith(CONNECTION_LOST)) {
                        throw e;
                    }
                    Thread.sleep(RECONNECT_PAUSE);
                }
            }
            return true;
        });
        Thread.ofPlatform().daemon().name("traffic").start(writer);
    }

    private void commit(Session session, Random random, Transaction transaction) throws SQLException {
        try {
            session.inTransaction(unused -> {
                transaction.run(session, random);
                return true;
            });
            transactions.incrementAndGet();
        } catch (SQLException e) {
            if (e.getErrorCode() != DEADLOCK) {
                throw e;
            }
        }
    }

    public long transactions() {
        return transactions.get();
    }

    /** Waits for the last transaction, and throws if the writer has failed. */
    @Override
    public void close() {
        stopping = true;
        try {
            writer.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException("The traffic has failed: " + e.getMessage(), e);
        }
    }
}
