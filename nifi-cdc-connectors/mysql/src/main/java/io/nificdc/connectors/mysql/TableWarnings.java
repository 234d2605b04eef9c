package io.nificdc.connectors.mysql;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.ForeignKey;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.snapshot.MySqlTable;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Warns of the ways in which a destination table may come to differ from its source without the log showing it. */
final class TableWarnings {
    private TableWarnings() {}

    static List<String> of(Session session, TableId table, List<String> logicalKey, List<MySqlTable.Index> indexes)
            throws SQLException {
        List<String> warnings = new ArrayList<>();
        Optional<TableId> hidden = ForeignKey.areLogged(session) ? Optional.empty() : hiddenAncestor(session, table);
        if (hidden.isPresent()) {
            warnings.add(Cascade.hiddenKeysWarning(
                    hidden.get(),
                    "Run: GRANT SELECT ON " + MySqlServer.quote(hidden.get()) + " TO " + MySqlServer.account(session)));
        }
        if (!logicalKey.isEmpty()
                && indexes.stream().noneMatch(index -> index.unique() && logicalKey.containsAll(index.columns()))) {
            warnings.add(
                    "no index makes its logical key unique. Rows that come to share it, even within one statement, become one");
        }
        return warnings;
    }

    private static Optional<TableId> hiddenAncestor(Session session, TableId table) throws SQLException {
        Set<TableId> seen = new HashSet<>(Set.of(table));
        for (Deque<TableId> pending = new ArrayDeque<>(seen); !pending.isEmpty(); ) {
            TableId next = pending.remove();
            Optional<List<ForeignKey>> keys = ForeignKey.ifVisible(session, next);
            if (keys.isEmpty()) {
                return Optional.of(next).filter(hidden -> !hidden.equals(table));
            }
            keys.get().stream().map(ForeignKey::parent).filter(seen::add).forEach(pending::add);
        }
        return Optional.empty();
    }
}
