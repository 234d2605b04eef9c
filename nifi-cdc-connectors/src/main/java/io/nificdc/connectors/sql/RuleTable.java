package io.nificdc.connectors.sql;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.TableId;
import io.nificdc.core.rules.HardDeletes;
import io.nificdc.core.rules.RememberedRules;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The control table in which the destination remembers the privacy rules. A connector that starts afresh keeps it. */
record RuleTable(Session session, Warehouse warehouse) {
    private static final TableId NAME = new TableId(SqlDestination.CONTROL_SCHEMA, "REMEMBERED_RULES");

    RememberedRules read() throws SQLException {
        if (!warehouse.columns(session, NAME).isEmpty()) {
            Optional<RememberedRules> stored = session.queryFirst(
                    "SELECT RULES FROM " + name(),
                    row -> ControlTables.fromJson(row.getString(1), RememberedRules.class));
            if (stored.isPresent()) {
                return stored.get();
            }
        }
        // Format 1 remembered only the choice of columns that each table was last given.
        List<RememberedRules.Table> tables =
                warehouse.columns(session, ControlTables.INSTALLATION).isEmpty()
                        ? List.of()
                        : new ControlTables(session, warehouse.dialect()).choices();
        return new RememberedRules(List.of(), !tables.isEmpty(), HardDeletes.NONE, tables);
    }

    /** Does nothing unless the destination is this installation's. */
    void write(String installation, RememberedRules rules) throws SQLException {
        if (warehouse.columns(session, ControlTables.INSTALLATION).isEmpty()) {
            return;
        }
        Dialect dialect = warehouse.dialect();
        session.execute("CREATE TABLE IF NOT EXISTS " + name() + " (RULES " + dialect.type(ColumnType.TEXT) + ")");
        String json = ControlTables.toJson(rules);
        String isOwner = "EXISTS (SELECT 1 FROM " + dialect.table(ControlTables.INSTALLATION) + " WHERE ID = ?)";
        if (session.execute("UPDATE " + name() + " SET RULES = ? WHERE " + isOwner, json, installation) == 0) {
            session.execute("INSERT INTO " + name() + " SELECT ? WHERE " + isOwner, json, installation);
        }
    }

    private String name() {
        return warehouse.dialect().table(NAME);
    }
}
