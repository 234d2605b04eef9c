package io.nificdc.servers.mysql;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.source.Traffic;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Runs transactions in one session, and in a new one after a restart. */
public final class MySqlWriter implements Traffic.Writer {
    @FunctionalInterface
    public interface Transaction {
        void run(Session session, Random random) throws SQLException;
    }

    private static final int DEADLOCK = 1213;
    private static final String CONNECTION_LOST = "08";
    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(100);

    private final LocalMySql mysql;
    private final Transaction transaction;
    private @Nullable Session session;

    MySqlWriter(LocalMySql mysql, Transaction transaction) {
        this.mysql = mysql;
        this.transaction = transaction;
    }

    @Override
    public boolean commit(Random random) throws SQLException, InterruptedException {
        try {
            if (session == null) {
                session = mysql.admin();
            }
            return session.inTransaction(open -> {
                transaction.run(open, random);
                return true;
            });
        } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).startsWith(CONNECTION_LOST)) {
                close();
                Thread.sleep(RECONNECT_PAUSE);
            } else if (e.getErrorCode() != DEADLOCK) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void close() throws SQLException {
        if (session != null) {
            session.close();
            session = null;
        }
    }
}
