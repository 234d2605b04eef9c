package io.nificdc.connectors.mysql.binlog;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.server.ServerTraits;
import io.nificdc.connectors.mysql.server.TableKind;
import io.nificdc.connectors.mysql.server.UnloggedReplication;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks periodically, while the log is read, that the server still logs all changes of the followed tables. */
public final class BinlogSettingsMonitor {
    private static final Duration SERVER_INTERVAL = Duration.ofSeconds(5);

    /** Tables are checked seldom, because logged DDL is seen in the log and this check only finds unlogged DDL. */
    private static final Duration TABLES_INTERVAL = Duration.ofMinutes(1);

    /** The offset for what the catalog shows, which is later than any offset in the log. */
    private static final long NOW = Long.MAX_VALUE;

    private final MySqlServer server;
    private final Set<TableId> followed;
    private long serverDueAt = System.nanoTime() + SERVER_INTERVAL.toNanos();
    private long tablesDueAt = System.nanoTime();

    public BinlogSettingsMonitor(MySqlServer server, Set<TableId> followed) {
        this.server = server;
        this.followed = followed;
    }

    public void checkIfDue(ChangeSink sink) {
        long now = System.nanoTime();
        if (now - serverDueAt >= 0) {
            serverDueAt = now + SERVER_INTERVAL.toNanos();
            // The checks before the next epoch tell the user how to fix this.
            server.call(UnloggedReplication::find).ifPresent(found -> {
                throw new UnavailableException(found.description());
            });
        }
        if (now - tablesDueAt >= 0) {
            tablesDueAt = now + TABLES_INTERVAL.toNanos();
            List<TableId> copied =
                    followed.stream().filter(table -> sink.wants(table, NOW)).toList();
            if (!copied.isEmpty()) {
                server.call(session -> refusals(session, copied))
                        .forEach((table, reason) -> sink.reload(table::equals, NOW, reason));
            }
        }
    }

    private static Map<TableId, String> refusals(Session session, List<TableId> tables) throws SQLException {
        Map<TableId, TableKind> kinds = TableKind.ofAll(session);
        LogStatus log = LogStatus.read(session);
        ServerTraits traits = ServerTraits.read(session);
        Map<TableId, TableId> present = tables.stream()
                .filter(kinds::containsKey)
                .collect(toMap(traits::inLog, table -> table, (first, second) -> first));
        Map<TableId, String> refusals = new HashMap<>();
        for (TableId table : tables) {
            TableKind kind = kinds.get(table);
            if (kind != null) {
                kind.refusal()
                        .or(() -> log.refusal(table.schema(), traits))
                        .ifPresent(reason -> refusals.put(table, reason));
                if (kind.hasEngine("MEMORY")) {
                    open(session, table);
                }
            } else if (present.containsKey(traits.inLog(table))) {
                // An ALTER TABLE can change a name's letter case, and the log's rows go to only one of the two
                // spellings.
                refusals.put(
                        table,
                        "the server spells it " + present.get(traits.inLog(table))
                                + " now, and that name is selected too");
            }
        }
        return refusals;
    }

    /** Opens a MEMORY table, because only then does the server log that a restart has emptied it. */
    private static void open(Session session, TableId table) throws SQLException {
        try {
            session.execute("SELECT 1 FROM " + MySqlServer.quote(table) + " LIMIT 0");
        } catch (SQLException e) {
            MySqlServer.rethrowIfTransient(e);
            ErrorLog.log(BinlogSettingsMonitor.class, "The server's logging cannot be checked", e);
        }
    }
}
