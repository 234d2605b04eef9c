package io.nificdc.connectors.sql.control;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs work on a session of the warehouse, and turns its errors into those that the engine knows. */
public final class SqlExecutor {
    private final Warehouse warehouse;
    private final Dialect dialect;

    private final Session.Action formatUpgrade;
    /** The session that a thread's next call takes, if any. There is no deque outside {@link #sharingSession}. */
    @SuppressWarnings("ThreadLocalUsage") // Each executor has sessions of its own warehouse.
    private final ThreadLocal<@Nullable Deque<Session>> spares = new ThreadLocal<>();

    private volatile boolean isUpgraded;

    public SqlExecutor(Warehouse warehouse, Session.Action formatUpgrade) {
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
        this.formatUpgrade = formatUpgrade;
    }

    /**
     * Upgrades an older format once. Call this before any write, but not before a read, since the destination may
     * belong to another connector.
     */
    public void upgradeOnce() {
        if (!isUpgraded) {
            synchronized (this) {
                if (!isUpgraded) {
                    run(formatUpgrade);
                    isUpgraded = true;
                }
            }
        }
    }

    /** Upgrades an older format, even if that has been done since the start. */
    public void upgrade(Session session) throws SQLException {
        formatUpgrade.run(session);
    }

    /** Checks for the table first, because Snowflake's IF EXISTS still fails if the schema is missing. */
    public void drop(Session session, TableId table) throws SQLException {
        if (exists(session, table)) {
            session.execute("DROP TABLE IF EXISTS " + dialect.table(table));
        }
    }

    public boolean exists(Session session, TableId table) throws SQLException {
        return !warehouse.columns(session, table).isEmpty();
    }

    public ControlTables control(Session session) {
        return new ControlTables(session, dialect);
    }

    public TableException refused(TableId table, String what, SQLException failure) {
        return TableException.fail(table, "the destination refused " + what + ": " + warehouse.explain(failure));
    }

    /** Runs work that writes, after {@link #upgradeOnce}. */
    public void write(Session.Action action) {
        upgradeOnce();
        run(action);
    }

    public void run(Session.Action action) {
        call(Session.Action.asWork(action));
    }

    public <T> T call(Session.Work<T> work) {
        return call(work, spares.get());
    }

    /** Runs work that changes its session's settings, so that no later call may use that session. */
    public <T> T callLast(Session.Work<T> work) {
        return call(work, null);
    }

    /** Keeps the session in {@code keeper} if the work succeeds, and otherwise closes it. */
    private <T> T call(Session.Work<T> work, @Nullable Deque<Session> keeper) {
        Deque<Session> spare = spares.get();
        try {
            Session session = spare == null || spare.isEmpty() ? warehouse.connect() : spare.pop();
            boolean isKept = false;
            try {
                T result = work.run(session);
                isKept = keeper != null && keeper.isEmpty() && keeper.add(session);
                return result;
            } finally {
                if (!isKept) {
                    close(session);
                }
            }
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    /** See {@link Destination#inOneSession}. */
    public <T> T sharingSession(Supplier<T> work) {
        Deque<Session> spare = new ArrayDeque<>();
        spares.set(spare);
        try {
            return work.get();
        } finally {
            spares.remove();
            spare.forEach(SqlExecutor::close);
        }
    }

    /** The work's own outcome counts, whether or not the logout reaches the warehouse. */
    private static void close(Session session) {
        try {
            session.close();
        } catch (SQLException e) {
            ErrorLog.log(SqlExecutor.class, "A session could not be closed", e);
        }
    }
}
