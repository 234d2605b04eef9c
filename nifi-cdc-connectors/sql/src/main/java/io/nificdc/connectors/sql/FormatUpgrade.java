package io.nificdc.connectors.sql;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.TableRegistry;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.status.StatusView;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;

/**
 * Upgrades a destination from format 1 to the current format. Each step is safe to repeat, and the stored format
 * number changes last.
 */
record FormatUpgrade(Session session, Warehouse warehouse) {
    void runIfDue() throws SQLException {
        Dialect dialect = warehouse.dialect();
        ControlTables control = new ControlTables(session, dialect);
        if (warehouse.columns(session, ControlTables.installationName(dialect)).isEmpty()) {
            return;
        }
        if (control.installation().isOutdated()) {
            upgrade(control);
        }
        // The registry is in another connector's schema, which may have been dropped and made again since the last
        // start.
        TableRegistry registry = new TableRegistry(session, warehouse);
        registry.createIfMissing();
        registry.registerOwnedTables(dialect.controlSchema());
    }

    private void upgrade(ControlTables control) throws SQLException {
        Dialect dialect = warehouse.dialect();
        for (TableMapping mapping : control.generations().mappings()) {
            move(mapping, StagingTable.Role.JOURNAL);
            move(mapping, StagingTable.Role.LOAD);
        }
        StatusView.upgrade(session, dialect);
        control.createIgnoredTruncations();
        control.installation().markUpToDate();
    }

    /** Format 1 kept journals and load tables in the schema of their table. */
    private void move(TableMapping mapping, StagingTable.Role role) throws SQLException {
        Dialect dialect = warehouse.dialect();
        TableId from = TableMapping.beside(mapping.target(), mapping.generation(), role);
        TableId to = TableMapping.staging(dialect, mapping.target(), mapping.generation(), role);
        if (!from.equals(to) && !warehouse.columns(session, from).isEmpty()) {
            warehouse.createStagingSchema(session, to.schema());
            session.execute("ALTER TABLE " + dialect.table(from) + " RENAME TO " + dialect.table(to));
        }
    }
}
