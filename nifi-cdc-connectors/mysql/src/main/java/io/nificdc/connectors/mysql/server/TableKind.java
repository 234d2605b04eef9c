package io.nificdc.connectors.mysql.server;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table's type and storage engine, which decide whether the log has exactly the changes to its rows.
 *
 * @param type the type as information_schema.TABLES.TABLE_TYPE has it
 * @param engine the engine, or blank if the server cannot open the table's definition
 */
public record TableKind(String type, String engine) {
    /**
     * The engines whose changes are all logged. A restart empties a MEMORY table, but the server logs that when the
     * table is next opened.
     */
    private static final List<String> LOGGING_ENGINES =
            List.of("InnoDB", "MyISAM", "Aria", "MEMORY", "CSV", "ARCHIVE", "RocksDB", "TokuDB");

    /**
     * These columns are known without opening the table, which for a FEDERATED one would connect to another server.
     */
    private static final String QUERY =
            "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, IFNULL(ENGINE, '') FROM information_schema.TABLES"
                    + " WHERE TABLE_TYPE NOT IN ('VIEW', 'SYSTEM VIEW', 'TEMPORARY')";

    /** Returns the kind of every table that the login may see. */
    public static Map<TableId, TableKind> ofAll(Session session) throws SQLException {
        return read(session, QUERY);
    }

    public static Optional<TableKind> of(Session session, TableId table) throws SQLException {
        return Optional.ofNullable(
                read(session, QUERY + " AND TABLE_SCHEMA = ? AND TABLE_NAME = ?", table.schema(), table.name())
                        .get(table));
    }

    private static Map<TableId, TableKind> read(Session session, String sql, Object... parameters) throws SQLException {
        return session
                .query(
                        sql,
                        row -> Map.entry(
                                new TableId(row.getString(1), row.getString(2)),
                                new TableKind(row.getString(3), row.getString(4))),
                        parameters)
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (first, second) -> first));
    }

    public boolean hasEngine(String name) {
        return engine.equalsIgnoreCase(name);
    }

    public boolean isMerge() {
        return hasEngine("MRG_MyISAM");
    }

    /** Returns why a table of this kind cannot be replicated and what to do, or empty if it can. */
    public Optional<String> refusal() {
        if (!type.equals("BASE TABLE")) {
            return Optional.of("it is of the kind " + type + ", which cannot be copied. Take it off the list");
        }
        if (engine.isEmpty() || LOGGING_ENGINES.stream().anyMatch(this::hasEngine)) {
            return Optional.empty();
        }
        return Optional.of(
                isMerge()
                        ? "its engine is MERGE (" + engine
                                + "), so the log does not tell it of writes to its members. List the members in its place"
                        : "its engine is " + engine
                                + ", whose rows are not known to be as the log says. Take it off the list, or alter it to ENGINE = InnoDB");
    }
}
