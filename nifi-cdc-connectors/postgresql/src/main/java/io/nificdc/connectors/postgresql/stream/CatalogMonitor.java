package io.nificdc.connectors.postgresql.stream;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.Relation;
import io.nificdc.connectors.postgresql.catalog.TableCatalog;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.TransactionSnapshot;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects DDL by polling the system catalog, because PostgreSQL's log has none. A range of the log counts as read only
 * after a poll that began after it.
 */
final class CatalogMonitor {
    private static final long SHORTEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long IDLE_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** The pause after a poll is this many times the poll's duration, which limits the share of time spent polling. */
    private static final int PAUSE_PER_POLL = 10;

    private final PostgresServer server;
    private final TableCatalog catalog;
    private final Position from;
    private final List<FollowedTable> tables;
    private Map<Long, FollowedTable> byRelation = Map.of();
    private List<FollowedTable> unsettled = List.of();
    private List<String> relationNames;
    private TableCatalog.@Nullable CatalogVersion last;
    private long upTo;
    private long polledAt;
    private long pause;

    CatalogMonitor(PostgresServer server, TableCatalog catalog, Position from, Set<TableId> tables) {
        this.server = server;
        this.catalog = catalog;
        this.from = from;
        this.tables = tables.stream().map(FollowedTable::new).toList();
        this.relationNames = tables.stream().map(TableId::name).toList();
    }

    /** Returns the LSN up to which the log had been flushed before the last poll. */
    long upTo() {
        return upTo;
    }

    @Nullable
    FollowedTable tableOf(long relation) {
        return byRelation.get(relation);
    }

    List<FollowedTable> unsettled() {
        return unsettled;
    }

    void pollIfDue(long read, ChangeSink sink) {
        if (last == null || System.nanoTime() - polledAt >= (read > upTo ? pause : IDLE_PAUSE_NANOS)) {
            poll(sink);
        }
    }

    /** Polls unless the last poll already saw what this transaction did to the catalog. */
    void pollUnlessSeen(int transaction, ChangeSink sink) {
        if (last == null || !last.visibility().sees(transaction)) {
            TransactionSnapshot.await(server, transaction);
            poll(sink);
        }
    }

    private void poll(ChangeSink sink) {
        server.call(Session.Action.asWork(session -> {
            long began = System.nanoTime();
            long flushed = server.status(session).requireLogOf(from).flushed();
            TableCatalog.CatalogVersion polled = TableCatalog.pollVersion(session, relationNames);
            pause = Math.clamp(
                    PAUSE_PER_POLL * (System.nanoTime() - began), SHORTEST_PAUSE_NANOS, IDLE_PAUSE_NANOS / 5);
            if (last == null || !polled.version().equals(last.version())) {
                compare(session, sink);
            }
            last = polled;
            upTo = flushed;
        }));
        polledAt = System.nanoTime();
    }

    private void compare(Session session, ChangeSink sink) throws SQLException {
        Map<TableId, CatalogTable> current =
                catalog.describe(session, tables.stream().map(table -> table.id).toList());
        CatalogProbe probe = new CatalogProbe(server);
        byRelation = new HashMap<>();
        for (FollowedTable table : tables) {
            table.applyCatalog(current.get(table.id), sink, probe);
            if (table.declared() != null) {
                table.relations().forEach(relation -> byRelation.put(relation, table));
            }
        }
        unsettled = tables.stream().filter(table -> !table.isSettledAt(0)).toList();
        relationNames = Stream.concat(
                        tables.stream().map(table -> table.id),
                        current.values().stream()
                                .flatMap(table -> table.relations().stream())
                                .map(Relation::name))
                .map(TableId::name)
                .distinct()
                .toList();
    }
}
