package io.nificdc.connectors.sql;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;

/** Runs work on a session of the warehouse, and turns its errors into those that the engine knows. */
final class SqlExecutor {
    private final Warehouse warehouse;
    private final Dialect dialect;

    SqlExecutor(Warehouse warehouse) {
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
    }

    private volatile boolean isUpgraded;

    /** Comes before the first write. Reading leaves an older format as it is, as the destination may be another connector's. */
    void upgrade() {
        if (!isUpgraded) {
            synchronized (this) {
                run(session -> new FormatUpgrade(session, warehouse).runIfDue());
                isUpgraded = true;
            }
        }
    }

    /** Snowflake's IF EXISTS does not excuse a missing schema. */
    void drop(Session session, TableId table) throws SQLException {
        if (exists(session, table)) {
            session.execute("DROP TABLE IF EXISTS " + dialect.table(table));
        }
    }

    boolean exists(Session session, TableId table) throws SQLException {
        return !warehouse.columns(session, table).isEmpty();
    }

    ControlTables control(Session session) {
        return new ControlTables(session, dialect);
    }

    TableException refused(TableId table, String what, SQLException failure) {
        return TableException.fail(table, "the destination refused " + what + ": " + warehouse.explain(failure));
    }

    void run(Session.Action action) {
        call(Session.Action.asWork(action));
    }

    <T> T call(Session.Work<T> work) {
        try (Session session = warehouse.connect()) {
            return work.run(session);
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }
}
