package io.nificdc.connectors.mysql.server;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A barrier that opens once queries see all transactions that were in the log when it was created. A transaction
 * reaches the log before queries see it, and under semi-synchronous replication long before. This class is not
 * thread-safe.
 */
public final class CommitVisibility {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Backoff POLL_PAUSES = new Backoff(Duration.ofMillis(1), Duration.ofMillis(50));
    private static final int EVENTS_PER_QUERY = 1000;

    /** One commit is logged as two event groups if it wrote to both transactional and non-transactional tables. */
    private static final int MAX_GROUPS_PER_COMMIT = 2;

    /**
     * MariaDB does not show whether a prepared XA transaction is being committed or may stay undecided for days. One
     * that is being committed has nothing left to wait for once its offset counts as visible, so one that is still
     * listed after this time is undecided.
     */
    private static final Duration UNDECIDED_AFTER = Duration.ofSeconds(1);

    private final long end;

    /** MariaDB's XA transactions whose commit may be in the log. */
    private final Set<String> prepared;

    private @Nullable Long endVisibleAtNanos;

    /**
     * The GTIDs that were owned when the barrier was created. A transaction owns its GTID until it is visible, so the
     * GTID set of the position is not needed.
     */
    private final String owned;

    /**
     * The number of event groups without a GTID that were logged after the barrier's creation, as far as they have
     * been counted.
     */
    private long laterGroups;

    private String file;
    private long countedUpTo;

    /** Creates a barrier at the current end of the log. */
    public CommitVisibility(Session session) throws SQLException {
        LogStatus status = LogStatus.read(session);
        this.end = status.offset();
        this.file = status.file();
        this.countedUpTo = end;
        this.owned = MySqlServer.isMariaDb(session) ? "" : ownedGtids(session);
        this.prepared = MySqlServer.isMariaDb(session) ? MariaDbXa.prepared(session) : Set.of();
    }

    /** Returns once new queries see every transaction that was in the log at the call. */
    public static void await(Session session) throws SQLException {
        if (!new CommitVisibility(session).await(session, TIMEOUT)) {
            throw new SQLTransientException(
                    "snapshots wait for a transaction that has been committing for " + TIMEOUT.toSeconds() + " s");
        }
    }

    /**
     * Waits up to a timeout, and returns whether new queries see all of the transactions. If not, the call can be
     * repeated, also in another session.
     */
    public boolean await(Session session, Duration timeout) throws SQLException {
        return Polling.until(timeout, POLL_PAUSES, () -> isVisible(session));
    }

    private boolean isVisible(Session session) throws SQLException {
        if (MySqlServer.isMariaDb(session)) {
            // A log that has been reset meanwhile ends earlier.
            long logged = Math.min(end, LogStatus.read(session).offset());
            return LogStatus.visibleInMariaDb(session) >= logged && haveXaCommitted(session);
        }
        return haveGtidsCommitted(session) && (hasGtids(session) || haveAnonymousCommitted(session));
    }

    private boolean haveXaCommitted(Session session) throws SQLException {
        if (prepared.isEmpty()) {
            return true;
        }
        long now = System.nanoTime();
        endVisibleAtNanos = requireNonNullElse(endVisibleAtNanos, now);
        prepared.retainAll(MariaDbXa.prepared(session));
        return prepared.isEmpty() || now - endVisibleAtNanos > UNDECIDED_AFTER.toNanos();
    }

    private boolean haveGtidsCommitted(Session session) throws SQLException {
        return owned.isEmpty()
                || session.queryLong("SELECT GTID_SUBSET(?, GTID_SUBTRACT(?, ?))", owned, owned, ownedGtids(session))
                        == 1;
    }

    private static String ownedGtids(Session session) throws SQLException {
        return session.queryText("SELECT @@GLOBAL.gtid_owned").replaceAll("#\\d+", "");
    }

    /**
     * The server counts a transaction without a GTID as ongoing from before it is logged until it is visible. On a
     * busy server that count may never be 0. But commits end in the order of the log, so while one from before the
     * barrier is ongoing, all later ones are too, and the count exceeds their number.
     */
    private boolean haveAnonymousCommitted(Session session) throws SQLException {
        if (ongoing(session) == 0) {
            return true;
        }
        if (!commitsInOrder(session)) {
            return false;
        }
        countLaterGroups(session);
        return ongoing(session) <= laterGroups / MAX_GROUPS_PER_COMMIT;
    }

    private static long ongoing(Session session) throws SQLException {
        return session.query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'", row -> row.getLong(2))
                .getFirst();
    }

    private void countLaterGroups(Session session) throws SQLException {
        LogStatus status = LogStatus.read(session);
        if (!status.file().equals(file)) {
            // The events that this skips are not counted, which only makes the wait longer.
            file = status.file();
            countedUpTo = status.offset();
        } else if (status.offset() > countedUpTo) {
            for (LogFiles.ListedEvent event :
                    new LogFiles(session).events(file, BinlogOffsets.positionInFile(countedUpTo), EVENTS_PER_QUERY)) {
                laterGroups += event.type().equals("Anonymous_Gtid") ? 1 : 0;
                countedUpTo = event.end() == 0 ? countedUpTo : BinlogOffsets.advance(countedUpTo, event.end());
            }
        }
    }

    private static boolean commitsInOrder(Session session) throws SQLException {
        return session.queryLong("SELECT @@GLOBAL.binlog_order_commits") == 1;
    }

    /** Returns the reason to show the operator while the barrier is closed. */
    public static String whyWaiting(Session session) throws SQLException {
        return "it waits for a commit that the server has logged and does not show yet, as when semi-synchronous replication lacks a replica"
                + (hasGtids(session) || commitsInOrder(session)
                        ? ""
                        : ". If the server is merely busy, turn on binlog_order_commits or GTIDs");
    }

    public static boolean hasGtids(Session session) throws SQLException {
        return MySqlServer.isMariaDb(session)
                || session.queryText("SELECT @@GLOBAL.gtid_mode").equals("ON");
    }
}
