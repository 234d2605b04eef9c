package io.nificdc.connectors.mysql.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.sql.Session;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.source.SourceTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What information_schema says of the tables today. It serves snapshots alone, never the log. */
public final class TableCatalog {
    private static final String IS_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    private static final Set<Integer> DENIED = Set.of(1142, 1143);

    private final MySqlServer server;
    private final Charsets charsets;

    public TableCatalog(MySqlServer server, Charsets charsets) {
        this.server = server;
        this.charsets = charsets;
    }

    public List<TableId> tables() {
        return server.call(session -> session.query(
                "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE'"
                        + " AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')",
                row -> new TableId(row.getString(1), row.getString(2))));
    }

    public SourceTable describe(TableId table) {
        return server.call(session -> {
            MySqlTable.Facts facts = facts(session, table);
            requireReadableAndLogged(session, table);
            List<SelectedColumn.Declaration> declarations = declarations(session, table);
            Map<String, SelectedColumn> columns = new LinkedHashMap<>();
            declarations.forEach(
                    declared -> columns.put(declared.name(), SelectedColumn.of(table, declared, charsets)));
            List<SelectedColumn> key = keyInIndexOrder(session, table, declarations).stream()
                    .map(name -> requireNonNull(columns.get(name)))
                    .toList();
            return new MySqlTable(server, facts, List.copyOf(columns.values()), key);
        });
    }

    private static MySqlTable.Facts facts(Session session, TableId table) throws SQLException {
        List<String> warnings = cascades(session, table);
        List<MySqlTable.Facts> found = session.query(
                "SELECT TABLE_SCHEMA, TABLE_NAME, @@server_uuid, AVG_ROW_LENGTH FROM information_schema.TABLES"
                        + IS_TABLE + " AND TABLE_TYPE = 'BASE TABLE'",
                row -> new MySqlTable.Facts(
                        new TableId(row.getString(1), row.getString(2)), row.getString(3), row.getLong(4), warnings),
                table.schema(),
                table.name());
        // A server that ignores letter case finds the table, but its log would spell the name otherwise.
        if (found.isEmpty() || !found.getFirst().id().equals(table)) {
            throw TableException.reload(table, whyMissing(session, table));
        }
        return found.getFirst();
    }

    private static String whyMissing(Session session, TableId table) throws SQLException {
        List<String> alike = session.query(
                "SELECT IF(TABLE_TYPE = 'BASE TABLE', CONCAT(' does not exist. Letter case counts: did you mean ', TABLE_SCHEMA, '.', TABLE_NAME, '?'),"
                        + " ' is a view. List the tables that it reads instead')"
                        + " FROM information_schema.TABLES WHERE LOWER(TABLE_SCHEMA) = LOWER(?) AND LOWER(TABLE_NAME) = LOWER(?)",
                row -> row.getString(1),
                table.schema(),
                table.name());
        return table
                + (alike.isEmpty()
                        ? " does not exist, or the login may not see it. If it exists, run: " + grant(session, table)
                        : alike.getFirst());
    }

    private static void requireReadableAndLogged(Session session, TableId table) throws SQLException {
        try {
            // Unlike a SELECT, this is refused if the login has rights to only some columns, invisible ones included.
            session.execute("SHOW CREATE TABLE " + MySqlServer.quote(table));
            session.execute("SELECT * FROM " + MySqlServer.quote(table) + " LIMIT 0");
        } catch (SQLException e) {
            if (DENIED.contains(e.getErrorCode())) {
                throw TableException.reload(
                        table, "the login may not read all of " + table + ". Run: " + grant(session, table));
            }
            if (MySqlServer.isPassing(e)) {
                throw e;
            }
            throw TableException.reload(
                    table,
                    "the server cannot open it: "
                            + String.valueOf(e.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", ""));
        }
        if (!LogStatus.read(session).logs(table.schema())) {
            throw TableException.reload(
                    table,
                    "the server keeps " + table.schema()
                            + " out of its binary log. Remove binlog-do-db or binlog-ignore-db from its configuration and restart it");
        }
    }

    private static String grant(Session session, TableId table) throws SQLException {
        return "GRANT SELECT ON " + MySqlServer.quote(table) + " TO " + MySqlServer.account(session);
    }

    private static List<SelectedColumn.Declaration> declarations(Session session, TableId table) throws SQLException {
        return session.query(
                "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE LIKE '%unsigned%', NUMERIC_PRECISION, NUMERIC_SCALE, CHARACTER_OCTET_LENGTH,"
                        + " IFNULL(CHARACTER_SET_NAME, 'binary'), COLUMN_KEY = 'PRI' FROM information_schema.COLUMNS"
                        + IS_TABLE + " ORDER BY ORDINAL_POSITION",
                row -> new SelectedColumn.Declaration(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getInt(4),
                        row.getInt(5),
                        row.getLong(6),
                        row.getString(7),
                        row.getBoolean(8)),
                table.schema(),
                table.name());
    }

    /** Without a primary key, MySQL takes the first unique index on NOT NULL columns for one, in the log too. */
    private static List<String> keyInIndexOrder(
            Session session, TableId table, List<SelectedColumn.Declaration> columns) throws SQLException {
        Set<String> key = columns.stream()
                .filter(SelectedColumn.Declaration::key)
                .map(SelectedColumn.Declaration::name)
                .collect(toSet());
        if (key.isEmpty()) {
            throw TableException.fail(
                    table,
                    "it has no primary key. This adds one that applications do not see: ALTER TABLE "
                            + MySqlServer.quote(table)
                            + " ADD COLUMN row_id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY INVISIBLE");
        }
        Map<String, List<String>> indexes = new LinkedHashMap<>();
        session.query(
                "SELECT INDEX_NAME, IFNULL(COLUMN_NAME, '') FROM information_schema.STATISTICS" + IS_TABLE
                        + " AND NON_UNIQUE = 0 ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX",
                row -> indexes.computeIfAbsent(row.getString(1), name -> new ArrayList<>())
                        .add(row.getString(2)),
                table.schema(),
                table.name());
        return indexes.values().stream()
                .filter(index -> Set.copyOf(index).equals(key))
                .findFirst()
                .orElseThrow(() -> TableException.reload(table, "its key changed while it was being looked at"));
    }

    private static List<String> cascades(Session session, TableId table) throws SQLException {
        List<String> parents = session.query(
                "SELECT DISTINCT REFERENCED_TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ?"
                        + " AND (DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL')) ORDER BY 1",
                row -> row.getString(1),
                table.schema(),
                table.name());
        return parents.isEmpty()
                ? List.of()
                : List.of("changes that cascade from " + String.join(", ", parents)
                        + " are not logged by MySQL, and are missed");
    }
}
