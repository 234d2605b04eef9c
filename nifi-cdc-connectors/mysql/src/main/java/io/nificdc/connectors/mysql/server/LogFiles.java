package io.nificdc.connectors.mysql.server;

import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Queries a server for the files of its binary log, and for the transactions in them. */
public record LogFiles(Session session) {

    private static final Set<String> BETWEEN_TRANSACTIONS = Set.of(
            "Format_desc",
            "Previous_gtids",
            "Gtid_list",
            "Binlog_checkpoint",
            "Gtid",
            "Gtid_tagged_log_event",
            "Gtid_tagged",
            "Anonymous_Gtid",
            "Rotate",
            "Stop");

    /** One file of the log. Its size is 0 if the server lists it but cannot open it. */
    public record LogFile(String name, long size) {
        public long start() {
            return BinlogOffsets.offset(name, BinlogOffsets.FIRST_EVENT);
        }

        public long end() {
            return BinlogOffsets.offset(name, size);
        }

        public boolean isReadable() {
            return size > 0;
        }
    }

    /** An event as SHOW BINLOG EVENTS lists it, with the low 32 bits of the position at which it ends. */
    record ListedEvent(String type, String info, long end) {}

    /** Returns the files, oldest first. */
    public List<LogFile> list() throws SQLException {
        return session.query("SHOW BINARY LOGS", row -> new LogFile(row.getString(1), row.getLong(2)));
    }

    /** Returns all transactions that the log has or had, or empty if GTIDs are off. */
    public Optional<GtidSet> logged() throws SQLException {
        if (MySqlServer.isMariaDb(session)) {
            return Optional.of(GtidSet.parse(session.queryText("SELECT @@GLOBAL.gtid_binlog_state")));
        }
        if (!CommitVisibility.hasGtids(session)) {
            return Optional.empty();
        }
        CommitVisibility.await(session);
        return Optional.of(GtidSet.parse(session.queryText("SELECT @@GLOBAL.gtid_executed")));
    }

    /**
     * Returns the transactions before a file. The file's own record of them omits those that came with a backup, so
     * MySQL's gtid_purged is added. MariaDB never shows those: see {@link GtidSet#leavesGap}.
     */
    public GtidSet before(String file) throws SQLException {
        String purged = MySqlServer.isMariaDb(session) ? "" : session.queryText("SELECT @@GLOBAL.gtid_purged");
        return GtidSet.parse(purged + ","
                + events(file, BinlogOffsets.FIRST_EVENT, 3).stream()
                        .filter(event -> event.type.equals("Previous_gtids") || event.type.equals("Gtid_list"))
                        .map(event -> StringUtils.strip(event.info, "[]"))
                        .collect(joining(",")));
    }

    public boolean isBetweenTransactions(LogFile file, long position) throws SQLException {
        try {
            return position == file.size
                    || (position >= BinlogOffsets.FIRST_EVENT
                            && position < file.size
                            && events(file.name, position, 1).stream()
                                    .anyMatch(event -> BETWEEN_TRANSACTIONS.contains(event.type)));
        } catch (SQLException e) {
            MySqlServer.rethrowIfTransient(e);
            return false;
        }
    }

    List<ListedEvent> events(String file, long position, int count) throws SQLException {
        return session.query(
                "SHOW BINLOG EVENTS IN ? FROM ? LIMIT ?",
                row -> new ListedEvent(row.getString("Event_type"), row.getString("Info"), row.getLong("End_log_pos")),
                file,
                position,
                count);
    }
}
