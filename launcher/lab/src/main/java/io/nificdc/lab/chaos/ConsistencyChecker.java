package io.nificdc.lab.chaos;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.process.Waiting;
import io.nificdc.servers.source.Accounts;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Repeatedly reads the bank's total from the destination, as another process would. The total must never change, and
 * the copy must never go back to an older state.
 */
public final class ConsistencyChecker implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final Accounts bank;
    private final Copy copy;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

    private final AtomicLong statesRead = new AtomicLong();
    private volatile long newestStamp;
    private volatile @Nullable RuntimeException failure;

    public ConsistencyChecker(Accounts bank, Copy copy) {
        this.bank = bank;
        this.copy = copy;
        var unused = thread.scheduleWithFixedDelay(this::readAndKeepFailure, 0, 700, TimeUnit.MILLISECONDS);
    }

    private void readAndKeepFailure() {
        try {
            read();
        } catch (RuntimeException e) {
            failure = e;
            thread.shutdown();
        }
    }

    /** Until its first load is committed, a table is missing, or in Snowflake empty. */
    private synchronized void read() {
        boolean first = statesRead.get() == 0;
        try (Session session = copy.open()) {
            for (TableId table : bank.tables()) {
                if (first && session.queryLong("SELECT count(*) FROM " + copy.table(table)) == 0) {
                    return;
                }
            }
            Accounts.Balance balance = bank.read(session, copy);
            check(balance.total(), balance.stamp());
        } catch (SQLException | IOException e) {
            if (!first
                    || !(e instanceof NoSuchFileException
                            || String.valueOf(e.getMessage()).contains("does not exist"))) {
                throw new IllegalStateException("The copy could not be read: " + e.getMessage(), e);
            }
        }
    }

    private void check(long total, long stamp) {
        if (total != bank.total()) {
            throw new IllegalStateException(
                    "The copy showed a state that the source never had: a total of " + total + ", not " + bank.total());
        }
        if (stamp < newestStamp) {
            throw new IllegalStateException("The copy went back from stamp " + newestStamp + " to " + stamp);
        }
        newestStamp = stamp;
        statesRead.incrementAndGet();
    }

    public long statesRead() {
        return statesRead.get();
    }

    /** Waits until the copy has shown every transaction that the bank has committed so far. */
    public void awaitCurrent() throws SQLException {
        long stamp = bank.stamp();
        Waiting.until("the copy to catch up", TIMEOUT, () -> {
            requireNoFailure();
            return newestStamp >= stamp;
        });
    }

    /** Suspends the checks during work that makes the destination unavailable. */
    synchronized <T> T pausedFor(Callable<T> work) throws Exception {
        return work.call();
    }

    private void requireNoFailure() {
        RuntimeException found = failure;
        if (found != null) {
            throw new IllegalStateException(found.getMessage(), found);
        }
    }

    /** Throws if the copy has ever shown a wrong state. */
    @Override
    public void close() {

        thread.close();
        requireNoFailure();
    }
}
