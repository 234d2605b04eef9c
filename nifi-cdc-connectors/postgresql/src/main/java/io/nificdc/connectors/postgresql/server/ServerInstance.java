package io.nificdc.connectors.postgresql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The identity of a primary, which stays the same from its start to its stop. It is read with a replication command,
 * because a managed server may refuse the SQL functions that read its control file.
 *
 * @param start when the server was started, in microseconds
 */
record ServerInstance(long start, long system, int timeline) {
    private static final String START = "(extract(epoch FROM pg_postmaster_start_time()) * 1000000)::int8";

    /**
     * Identifies the server of a replication session. This fails on a standby, whose timeline is yet to change,
     * because a standby refuses to tell its flushed LSN.
     */
    static ServerInstance identify(Session session) throws SQLException {
        long start = session.queryLong("SELECT " + START + ", pg_current_wal_flush_lsn()");
        return session.query(
                        "IDENTIFY_SYSTEM",
                        row -> new ServerInstance(start, Long.parseUnsignedLong(row.getString(1)), row.getInt(2)))
                .getFirst();
    }

    /** Returns the log's status, or empty if the session leads to another server, or to this one after a restart. */
    Optional<LogStatus> status(Session session) throws SQLException {
        return session.queryFirst(
                "SELECT oid, pg_current_wal_flush_lsn() FROM pg_database WHERE datname = current_database() AND "
                        + START + " = ?",
                row -> new LogStatus(
                        system + "-" + row.getString(1) + "." + timeline, start, Lsn.parse(row.getString(2))),
                start);
    }
}
