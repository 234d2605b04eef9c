package io.nificdc.standin;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The lock that UPDATE, DELETE and MERGE hold until their transaction ends. Snowflake has one for each table, but the
 * stand-in has one for all tables.
 */
final class WriteLock {
    private static final long POLL_MILLIS = 50;

    private @Nullable UserSession holder;

    void acquire(UserSession session) throws SQLException {
        for (UserSession other = tryAcquire(session); !session.equals(other); other = tryAcquire(session)) {
            if (other != null) {
                other.rollBackIfIdle();
            }
        }
    }

    /** Returns the holder of the lock, after a short wait if that is another session. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops, outside the monitor.
    private synchronized @Nullable UserSession tryAcquire(UserSession session) {
        if (holder == null) {
            holder = session;
        } else if (!session.equals(holder)) {
            try {
                wait(POLL_MILLIS);
            } catch (InterruptedException e) {
                throw SnowflakeError.internal("the stand-in is stopping");
            }
        }
        return holder;
    }

    synchronized void release(UserSession session) {
        if (session.equals(holder)) {
            holder = null;
            notifyAll();
        }
    }
}
