package io.nificdc.connectors.sql.control;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** The control table that stores the privacy rules. The table is kept when a connector starts afresh. */
public record RuleTable(Session session, Warehouse warehouse) {

    public Optional<String> read() throws SQLException {
        if (!warehouse.columns(session, id()).isEmpty()) {
            Optional<String> json = session.queryFirst("SELECT RULES FROM " + name(), row -> row.getString(1));
            if (json.isPresent()) {
                return json;
            }
        }
        return warehouse
                        .columns(session, ControlTables.installationName(warehouse.dialect()))
                        .isEmpty()
                ? Optional.empty()
                : Optional.of(migrateFormat1());
    }

    /** Format 1 stored only the column selection that each table was last given, so the rules are built from those. */
    private String migrateFormat1() throws SQLException {
        Map<TableId, ColumnSelection> columnSelections =
                new ControlTables(session, warehouse.dialect()).owners().columnSelections();
        ObjectNode rules = JsonNodeFactory.instance.objectNode().put("upgraded", !columnSelections.isEmpty());
        rules.putObject("hardDeletes").put("byDefault", false);
        ArrayNode tables = rules.putArray("tables");
        columnSelections.forEach((table, selection) -> tables.addObject()
                .<ObjectNode>set("id", ModelCodecs.TABLE_ID.writer().apply(table))
                .set("choice", ModelCodecs.COLUMN_SELECTION.writer().apply(selection)));
        return rules.toString();
    }

    /** Does nothing unless this installation owns the destination. */
    void write(String installation, String json) throws SQLException {
        if (warehouse
                .columns(session, ControlTables.installationName(warehouse.dialect()))
                .isEmpty()) {
            return;
        }
        Dialect dialect = warehouse.dialect();
        session.execute("CREATE TABLE IF NOT EXISTS " + name() + " (RULES " + dialect.type(ColumnType.TEXT) + ")");

        String isOwner = "EXISTS (SELECT 1 FROM " + dialect.table(ControlTables.installationName(warehouse.dialect()))
                + " WHERE ID = ?)";
        if (session.execute("UPDATE " + name() + " SET RULES = ? WHERE " + isOwner, json, installation) == 0) {
            session.execute("INSERT INTO " + name() + " SELECT ? WHERE " + isOwner, json, installation);
        }
    }

    private String name() {
        return warehouse.dialect().table(id());
    }

    private TableId id() {
        return warehouse.dialect().controlTable("REMEMBERED_RULES");
    }
}
