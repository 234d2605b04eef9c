package io.nificdc.connectors.mysql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What SHOW BINARY LOG STATUS says: the end of the log, and the databases that are kept out of it. */
public record LogStatus(String file, long position, List<String> onlyDatabases, List<String> ignoredDatabases) {
    public static LogStatus read(Session session) throws SQLException {
        boolean renamed = !MySqlServer.isMariaDb(session) && MySqlServer.version(session) >= 8_02_00;
        return session.queryFirst(
                        renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
                        row -> new LogStatus(
                                row.getString(1), row.getLong(2), names(row.getString(3)), names(row.getString(4))))
                .orElseThrow(() -> new SQLException("the binary log is off"));
    }

    /**
     * Returns the offset up to which a session sees the log's transactions. In a consistent read, the offset is exact.
     */
    public static long visibleInMariaDb(Session session) throws SQLException {
        List<String> place = session.query("SHOW SESSION STATUS LIKE 'Binlog_snapshot_%'", row -> row.getString(2));
        return BinlogOffsets.offset(place.get(0), Long.parseLong(place.get(1)));
    }

    public long offset() {
        return BinlogOffsets.offset(file, position);
    }

    private static List<String> names(String list) {
        return list.isEmpty() ? List.of() : List.of(list.split(","));
    }

    /** Returns why the tables of a database cannot be followed, if the server keeps that database out of the log. */
    public Optional<String> refusal(String database, ServerTraits traits) {
        Predicate<String> named = name -> traits.isSameName(name, database);
        boolean logged = onlyDatabases.isEmpty()
                ? ignoredDatabases.stream().noneMatch(named)
                : onlyDatabases.stream().anyMatch(named);
        return logged
                ? Optional.empty()
                : Optional.of(
                        "the server keeps " + database
                                + " out of its binary log. Remove binlog-do-db or binlog-ignore-db from its configuration and restart it");
    }
}
