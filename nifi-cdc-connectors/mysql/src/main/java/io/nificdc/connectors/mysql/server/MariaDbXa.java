package io.nificdc.connectors.mysql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/**
 * MariaDB's XA transactions at one moment. MariaDB counts an XA COMMIT as visible once it is logged, and only then
 * commits the rows, so Binlog_snapshot_position can be ahead of what queries see. Until the rows are visible, XA
 * RECOVER lists the transaction.
 */
public final class MariaDbXa {
    private final long commitsBegun;
    private final Set<String> prepared;

    public MariaDbXa(Session session) throws SQLException {
        this.commitsBegun = commitsBegun(session);
        this.prepared = prepared(session);
    }

    /** Returns whether an XA COMMIT may have been under way at any time since this object was created. */
    public boolean mayHaveCommittedSince(Session session) throws SQLException {
        return !prepared.isEmpty() || commitsBegun(session) != commitsBegun;
    }

    /** Returns the transactions that are prepared or being committed. */
    static Set<String> prepared(Session session) throws SQLException {
        return new HashSet<>(session.query("XA RECOVER FORMAT = 'SQL'", row -> row.getString("data")));
    }

    private static long commitsBegun(Session session) throws SQLException {
        return session.query("SHOW GLOBAL STATUS LIKE 'Com_xa_commit'", row -> row.getLong(2))
                .getFirst();
    }
}
