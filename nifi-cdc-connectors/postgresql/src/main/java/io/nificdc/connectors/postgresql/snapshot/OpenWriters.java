package io.nificdc.connectors.postgresql.snapshot;

import io.nificdc.api.model.ScanId;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Delays a snapshot until the transactions that had written to its table when it started have ended. Such a
 * transaction may be in the log but not yet visible, or may have written before the table was published. Locks show
 * these transactions, because a lock is released only after the commit is visible.
 */
public final class OpenWriters {
    private static final Duration TIMEOUT = Duration.ofMillis(500);
    private static final Backoff POLL_PAUSES = Backoff.fixed(Duration.ofMillis(20));

    private static final String QUERY = """
    SELECT n.nspname, c.relname, l.virtualtransaction, coalesce('process ' || l.pid, 'a prepared transaction')
    FROM pg_locks AS l JOIN pg_class AS c ON c.oid = coalesce(pg_partition_root(l.relation), l.relation)
      JOIN pg_namespace AS n ON n.oid = c.relnamespace
    WHERE l.granted AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND l.mode IN ('RowExclusiveLock', 'AccessExclusiveLock')""";

    private record Writer(TableId table, String transaction, String who) {}

    private final PostgresServer server;
    private final Map<ScanId, Set<Writer>> awaited = new HashMap<>();

    public OpenWriters(PostgresServer server) {
        this.server = server;
    }

    /**
     * Returns the snapshots that must still wait, as {@link io.nificdc.api.source.SnapshotBarrier#awaitVisible}
     * describes.
     */
    public synchronized Map<ScanId, String> await(Set<ScanId> snapshots) {
        awaited.keySet()
                .removeIf(old -> snapshots.stream()
                        .anyMatch(snapshot -> snapshot.table().equals(old.table()) && !snapshot.equals(old)));
        boolean hasWaited = awaited.keySet().containsAll(snapshots);
        Map<ScanId, String> waiting =
                Polling.until(hasWaited ? Duration.ZERO : TIMEOUT, POLL_PAUSES, () -> poll(snapshots), Map::isEmpty);
        awaited.keySet().removeIf(snapshot -> snapshots.contains(snapshot) && !waiting.containsKey(snapshot));
        return waiting;
    }

    private Map<ScanId, String> poll(Set<ScanId> snapshots) {
        List<Writer> open = server.call(session -> session.query(
                QUERY,
                row -> new Writer(
                        new TableId(row.getString(1), row.getString(2)), row.getString(3), row.getString(4))));
        Map<ScanId, String> waiting = new HashMap<>();
        for (ScanId snapshot : snapshots) {
            Set<Writer> writers = open.stream()
                    .filter(writer -> writer.table.equals(snapshot.table()))
                    .collect(Collectors.toCollection(LinkedHashSet::new));
            Set<Writer> left = awaited.computeIfAbsent(snapshot, unused -> writers);
            left.removeIf(
                    writer -> writers.stream().noneMatch(present -> present.transaction.equals(writer.transaction)));
            left.stream()
                    .findFirst()
                    .ifPresent(writer -> waiting.put(
                            snapshot,
                            "a transaction that wrote to it before the snapshot is still open, in " + writer.who));
        }
        return waiting;
    }
}
