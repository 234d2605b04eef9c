package io.nificdc.connectors.mysql.ddl;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/** Asks the server for facts about a logged statement that the log does not have. */
public final class ServerLookup {
    /**
     * information_schema hides triggers from a login that could not create them. But performance_schema lists each
     * trigger and function that has been loaded since the server started, unless it has been dropped or the list was
     * full.
     */
    private static final String NO_PROGRAM_HAS_RUN = """
            SELECT @@performance_schema
              AND NOT EXISTS (SELECT 1 FROM performance_schema.events_statements_summary_by_program
                WHERE (OBJECT_TYPE = 'TRIGGER' AND LOWER(OBJECT_SCHEMA) = LOWER(?)) OR (OBJECT_TYPE = 'FUNCTION' AND OBJECT_SCHEMA <> 'sys'))
              AND EXISTS (SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND TABLE_TYPE = 'BASE TABLE'
                AND CREATE_TIME <= FROM_UNIXTIME(?))""";

    private static final String STATUS =
            "SHOW GLOBAL STATUS WHERE Variable_name IN ('Uptime', 'Com_drop_trigger', 'Com_drop_function', 'Performance_schema_program_lost')";
    private static final Set<Integer> DENIED = Set.of(1044, 1142);

    /** A cached answer, which holds for everything that was logged up to the offset. */
    private record Answer(boolean stays, long upTo) {}

    private final MySqlServer server;
    private final LongSupplier statementSeconds;
    private final Map<TableId, Answer> answers = new HashMap<>();

    /** {@code statementSeconds} gives the server's clock at the statement that is being analysed. */
    public ServerLookup(MySqlServer server, LongSupplier statementSeconds) {
        this.server = server;
        this.statementSeconds = statementSeconds;
    }

    /** Converts a local time to UTC, or returns empty if the server does not know the zone. */
    Optional<String> toUtc(String local, String zone) {
        return Optional.ofNullable(server.call(session -> session.query(
                        "SELECT CAST(CONVERT_TZ(?, ?, '+00:00') AS CHAR)", row -> row.getString(1), local, zone))
                .getFirst());
    }

    /**
     * Returns whether it is certain that a write to these tables, logged at the offset, reached no other table through
     * a view, a trigger or a function.
     */
    boolean writesStayIn(List<TableId> tables, long offset) {
        answers.values().removeIf(answer -> answer.upTo < offset);
        return !tables.isEmpty()
                && tables.stream()

                        // The server's own tables, where managed services write their heartbeats, have no triggers.
                        .filter(table -> !table.schema().equals("mysql"))
                        .allMatch(table -> answers.computeIfAbsent(
                                        table, unused -> server.call(session -> queryServer(session, table)))
                                .stays);
    }

    private Answer queryServer(Session session, TableId table) throws SQLException {
        long upTo = LogStatus.read(session).offset();
        long then = statementSeconds.getAsLong();
        try {
            boolean none =
                    session.queryLong(NO_PROGRAM_HAS_RUN, table.schema(), table.schema(), table.name(), then) == 1;
            long age = session.queryLong("SELECT UNIX_TIMESTAMP()") - then;
            List<Boolean> trusted = session.query(
                    STATUS, row -> row.getString(1).equals("Uptime") ? row.getLong(2) > age : row.getLong(2) == 0);
            return new Answer(none && !trusted.contains(false), upTo);
        } catch (SQLException e) {
            if (!DENIED.contains(e.getErrorCode())) {
                throw e;
            }
            return new Answer(false, upTo);
        }
    }
}
