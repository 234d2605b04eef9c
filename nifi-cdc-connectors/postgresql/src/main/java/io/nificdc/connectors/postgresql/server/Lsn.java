package io.nificdc.connectors.postgresql.server;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.Timeline;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.time.Duration;
import org.postgresql.replication.LogSequenceNumber;

/** Converts and queries log sequence numbers (LSNs) of the write-ahead log. A position's offset is the LSN itself. */
public final class Lsn {
    private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(5);
    private static final Backoff POLL_PAUSES = new Backoff(Duration.ofMillis(1), Duration.ofMillis(20));

    private Lsn() {}

    /** Parses an LSN, or throws {@link IllegalArgumentException} with a message for the user. */
    public static long parse(String text) {
        if (!text.strip().matches("\\p{XDigit}{1,8}/\\p{XDigit}{1,8}")) {
            throw new IllegalArgumentException("'" + text + "' is not an LSN such as 16/B374D848");
        }
        return LogSequenceNumber.valueOf(text.strip()).asLong();
    }

    public static String label(long lsn) {
        return LogSequenceNumber.valueOf(lsn).asString();
    }

    public static Position position(String server, long lsn, long sourceMillis, String resumeToken) {
        return new Position(Timeline.of(server), lsn, label(lsn), lsn, sourceMillis, resumeToken);
    }

    /**
     * Returns the end of the log. The query takes a transaction id so that a commit follows, which makes the server
     * flush and send the log past that LSN soon.
     */
    public static long end(Session session) throws SQLException {
        return parse(session.queryText("SELECT pg_current_wal_insert_lsn(), txid_current()"));
    }

    /**
     * Waits until the log is flushed up to an LSN. All polls use one session, so that a crash in between is noticed.
     */
    public static void awaitFlushed(Session session, long lsn) throws SQLException {
        if (!Polling.until(
                FLUSH_TIMEOUT,
                POLL_PAUSES,
                () -> parse(session.queryText("SELECT pg_current_wal_flush_lsn()")) >= lsn)) {
            throw new UnavailableException("The server has not flushed its log up to " + label(lsn) + " yet");
        }
    }
}
