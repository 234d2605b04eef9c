package io.nificdc.connectors.postgresql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps queries from reading commits that a crash can still lose. Under synchronous_commit = off, a commit is visible
 * before it is flushed.
 */
final class DurableReads {
    /**
     * The last snapshot whose commits are all known to be flushed. On an idle server it saves waiting for log that
     * holds no commit.
     */
    private volatile @Nullable TransactionSnapshot flushed;

    private record Start(TransactionSnapshot visibility, long logEnd, long logFlushed) {}

    /** Takes the snapshot of the session's transaction, and returns once every commit in it is flushed. */
    void await(PostgresServer server, Session session) throws SQLException {
        Start start = session.query(
                        "SELECT txid_current_snapshot(), pg_current_wal_insert_lsn() - '0/0', pg_current_wal_flush_lsn() - '0/0'",
                        row -> new Start(TransactionSnapshot.parse(row.getString(1)), row.getLong(2), row.getLong(3)))
                .getFirst();
        TransactionSnapshot seen = start.visibility;
        if (start.logFlushed < start.logEnd && !seen.equals(flushed)) {
            // The server flushes only when a commit asks it to, so commit an empty transaction. That one changes
            // nothing, so a later query may see it unflushed.
            int own = (int) server.call(other -> other.queryLong("SELECT txid_current()"))
                    .longValue();
            Lsn.awaitFlushed(session, start.logEnd);
            seen = own == seen.firstUnseen() ? new TransactionSnapshot(own + 1, seen.open()) : seen;
        }
        flushed = seen;
    }
}
