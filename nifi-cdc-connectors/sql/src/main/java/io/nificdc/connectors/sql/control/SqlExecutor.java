package io.nificdc.connectors.sql.control;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;

/** Runs work on a session of the warehouse, and turns its errors into those that the engine knows. */
public final class SqlExecutor {
    private final Warehouse warehouse;
    private final Dialect dialect;

    private final Session.Action formatUpgrade;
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
            run(this::upgradeOnce);
        }
    }

    public void upgradeOnce(Session session) throws SQLException {
        if (!isUpgraded) {
            synchronized (this) {
                upgrade(session);
                isUpgraded = true;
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

    /** Runs work that writes, after {@link #upgradeOnce} on the same session. */
    public void write(Session.Action action) {
        run(session -> {
            upgradeOnce(session);
            action.run(session);
        });
    }

    public void run(Session.Action action) {
        call(Session.Action.asWork(action));
    }

    public <T> T call(Session.Work<T> work) {
        try (Session session = warehouse.connect()) {
            return work.run(session);
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }
}
