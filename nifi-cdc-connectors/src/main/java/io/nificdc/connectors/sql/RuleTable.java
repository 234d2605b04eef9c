package io.nificdc.connectors.sql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.nificdc.core.model.StoredJson;
import io.nificdc.core.model.ColumnChoice;
import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.Map;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.TableId;
import java.sql.SQLException;
import java.util.Optional;

/** The control table in which the destination remembers the privacy rules. A connector that starts afresh keeps it. */
record RuleTable(Session session, Warehouse warehouse) {
    private static final TableId NAME = new TableId(SqlDestination.CONTROL_SCHEMA, "REMEMBERED_RULES");

    Optional<String> read() throws SQLException {
        if (!warehouse.columns(session, NAME).isEmpty()) {
            Optional<String> json = session.queryFirst("SELECT RULES FROM " + name(), row -> row.getString(1));
            if (json.isPresent()) {
                return json;
            }
        }
        return warehouse.columns(session, ControlTables.INSTALLATION).isEmpty()
                ? Optional.empty()
                : Optional.of(migrateFormat1());
    }

    /** Format 1 remembered only the choice of columns that each table was last given. */
    private String migrateFormat1() throws SQLException {
        Map<TableId, ColumnChoice> choices = new ControlTables(session, warehouse.dialect()).choices();
        ObjectNode rules = StoredJson.MAPPER.createObjectNode().put("upgraded", !choices.isEmpty());
        rules.putObject("hardDeletes").put("byDefault", false);
        ArrayNode tables = rules.putArray("tables");
        choices.forEach((table, choice) -> tables.addObject().putPOJO("id", table).putPOJO("choice", choice));
        return StoredJson.MAPPER.valueToTree(rules).toString();
    }

    /** Does nothing unless the destination is this installation's. */
    void write(String installation, String json) throws SQLException {
        if (warehouse.columns(session, ControlTables.INSTALLATION).isEmpty()) {
            return;
        }
        Dialect dialect = warehouse.dialect();
        session.execute("CREATE TABLE IF NOT EXISTS " + name() + " (RULES " + dialect.type(ColumnType.TEXT) + ")");
        
        String isOwner = "EXISTS (SELECT 1 FROM " + dialect.table(ControlTables.INSTALLATION) + " WHERE ID = ?)";
        if (session.execute("UPDATE " + name() + " SET RULES = ? WHERE " + isOwner, json, installation) == 0) {
            session.execute("INSERT INTO " + name() + " SELECT ? WHERE " + isOwner, json, installation);
        }
    }

    private String name() {
        return warehouse.dialect().table(NAME);
    }
}
