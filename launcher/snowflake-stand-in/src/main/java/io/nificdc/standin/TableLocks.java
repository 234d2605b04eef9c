package io.nificdc.standin;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The lock on a table that UPDATE, DELETE and MERGE hold until their transaction ends. This class is thread-safe. */
final class TableLocks {
    private static final long POLL_MILLIS = 50;

    /** An open transaction, or a statement that commits by itself. */
    interface Holder {
        /** Called while another holder waits for one of this one's locks. */
        default void rollBackIfIdle() throws SQLException {}
    }

    private final Map<Table, Holder> holders = new HashMap<>();

    void acquire(Table table, Holder wanting) throws SQLException {
        for (Holder other = tryAcquire(table, wanting); !wanting.equals(other); other = tryAcquire(table, wanting)) {
            other.rollBackIfIdle();
        }
    }

    /** Returns the holder of the lock, after a short wait if that is another one. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops, outside the monitor.
    private synchronized Holder tryAcquire(Table table, Holder wanting) {
        Holder holder = holders.computeIfAbsent(table, free -> wanting);
        if (!holder.equals(wanting)) {
            try {
                wait(POLL_MILLIS);
            } catch (InterruptedException e) {
                throw SnowflakeError.stopping();
            }
        }
        return holder;
    }

    synchronized void releaseAll(Holder holder) {
        if (holders.values().removeIf(holder::equals)) {
            notifyAll();
        }
    }
}
