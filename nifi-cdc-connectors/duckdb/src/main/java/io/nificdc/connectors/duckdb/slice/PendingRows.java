package io.nificdc.connectors.duckdb.slice;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.schema.TargetTable;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** Removes the rows that a {@link SlicedMerge} has written but never made visible. Thread-safe. */
final class PendingRows {
    /** A merge holds this lock while it has rows pending, so that no other thread removes them as leftovers. */
    private final ReentrantLock lock = new ReentrantLock();

    /** This is true at first, because the last run may have crashed. */
    private volatile boolean mayBeLeft = true;

    /** Call this before the first slice is written. {@link #end} must follow on the same thread. */
    void begin() {
        lock.lock();
    }

    /** Removes the pending rows of the tables whose merge has not been committed. No transaction may be open. */
    void end(Session session, Warehouse warehouse, List<TableMapping> unmerged) {
        try {
            remove(session, warehouse, unmerged);
        } catch (SQLException e) {
            mayBeLeft = true;
            ErrorLog.log(PendingRows.class, "The rows of a failed merge cannot be removed yet", e);
        } finally {
            lock.unlock();
        }
    }

    boolean mayBeLeft() {
        return mayBeLeft;
    }

    void removeAll(Session session, Warehouse warehouse) throws SQLException {
        if (!warehouse
                .columns(session, ControlTables.installationName(warehouse.dialect()))
                .isEmpty()) {
            remove(
                    session,
                    warehouse,
                    new ControlTables(session, warehouse.dialect())
                            .generations()
                            .mappings());
        }
        mayBeLeft = false;
    }

    /** A table that gives a permanent error, such as one that was replaced by a view, is skipped. */
    void remove(Session session, Warehouse warehouse, List<TableMapping> mappings) throws SQLException {
        lock.lock();
        try {
            for (TableMapping mapping : mappings) {
                try {
                    if (TargetTable.hasMetadata(warehouse.columns(session, mapping.target()))) {
                        SlicedMerge.removePendingRows(
                                session, warehouse.dialect().table(mapping.target()));
                    }
                } catch (SQLException e) {
                    if (warehouse.classify(e) != Warehouse.Fault.PERMANENT) {
                        throw e;
                    }
                    ErrorLog.log(PendingRows.class, "The rows of a failed merge stay in " + mapping.target(), e);
                }
            }
        } finally {
            lock.unlock();
        }
    }
}
