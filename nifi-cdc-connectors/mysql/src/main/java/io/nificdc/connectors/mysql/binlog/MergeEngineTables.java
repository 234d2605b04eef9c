package io.nificdc.connectors.mysql.binlog;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.server.ServerTraits;
import io.nificdc.connectors.mysql.server.TableKind;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the followed tables that a write to a MERGE table may have changed, because the log names only the MERGE
 * table. Its list of members may have changed since the write, so every MyISAM table with the same number of columns
 * counts as a member.
 */
final class MergeEngineTables {
    static final SuspectedDrift DRIFT = SuspectedDrift.missedChanges(
            "a write to a MERGE table, or to a table in its database that the login cannot see, may have changed it");

    private final MySqlServer server;
    private final ServerTraits traits;
    private final Set<TableId> followed;

    /** The catalog is read only when it is needed, which is never the case for writes to InnoDB tables. */
    private @Nullable Catalog catalog;

    /**
     * The server's current tables.
     *
     * @param upTo the end of the log at the time that they were read
     * @param members the followed MyISAM tables, each with its number of columns
     * @param merges the MERGE tables by their names in the log, each with its number of columns
     * @param others the names in the log of all other tables
     */
    private record Catalog(long upTo, Map<TableId, Long> members, Map<TableId, Long> merges, Set<TableId> others) {}

    MergeEngineTables(MySqlServer server, ServerTraits traits, Set<TableId> followed) {
        this.server = server;
        this.traits = traits;
        this.followed = followed;
    }

    void noteDdl(long offset) {
        if (catalog != null && offset > catalog.upTo) {
            catalog = null;
        }
    }

    /**
     * Returns the members that rows of a non-transactional table may have gone to. A table that has been dropped, or
     * is hidden from the login, may be a MERGE table too.
     */
    Set<TableId> reachedBy(TableMap map) {
        TableId written = traits.inLog(map.table());
        if (catalog().members.isEmpty() || catalog().others.contains(written)) {
            return Set.of();
        }
        boolean known = catalog().merges.containsKey(written);
        return members(map.width())
                .filter(member -> known || traits.isSameName(member.schema(), written.schema()))
                .collect(toSet());
    }

    /** Returns the members that a statement may have changed by writing to these tables. */
    Set<TableId> reachedFrom(Predicate<TableId> written) {
        return catalog().merges.entrySet().stream()
                .filter(merge -> written.test(merge.getKey()))
                .flatMap(merge -> members(merge.getValue()))
                .collect(toSet());
    }

    private Stream<TableId> members(long width) {
        return catalog().members.entrySet().stream()
                .filter(member -> member.getValue() == width)
                .map(Map.Entry::getKey);
    }

    private Catalog catalog() {
        if (catalog == null) {
            catalog = server.call(this::queryServer);
        }
        return catalog;
    }

    private Catalog queryServer(Session session) throws SQLException {
        Catalog found =
                new Catalog(LogStatus.read(session).offset(), new HashMap<>(), new HashMap<>(), new HashSet<>());
        for (Map.Entry<TableId, TableKind> entry : TableKind.ofAll(session).entrySet()) {
            TableId table = entry.getKey();
            if (entry.getValue().isMerge()) {
                found.merges.put(traits.inLog(table), width(session, table));
            } else {
                found.others.add(traits.inLog(table));
            }
            if (entry.getValue().hasEngine("MyISAM") && followed.contains(table)) {
                found.members.put(table, width(session, table));
            }
        }
        return found;
    }

    private static long width(Session session, TableId table) throws SQLException {
        return session.queryLong(
                "SELECT COUNT(*) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                table.schema(),
                table.name());
    }
}
