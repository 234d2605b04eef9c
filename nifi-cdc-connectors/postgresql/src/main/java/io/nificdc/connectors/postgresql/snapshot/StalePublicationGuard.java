package io.nificdc.connectors.postgresql.snapshot;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ScanId;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Holds a table back on a server with a known defect. Once such a server has decoded a transaction that wrote to a table
 * before that was published, it leaves the table's changes out for the rest of the connection. A table's start opens a new
 * connection at the checkpoint, so the checkpoint must first be past all those transactions.
 */
public final class StalePublicationGuard {
    /** By major version, the first release without the defect. 12 has none, and from 18 on none has it. */
    private static final Map<Long, Long> MENDED_IN =
            Map.of(12L, Long.MAX_VALUE, 13L, 13_00_21L, 14L, 14_00_18L, 15L, 15_00_13L, 16L, 16_00_09L, 17L, 17_00_05L);

    /** The wait for one place in the publication. {@code logEnd} is from when its writers had ended, or 0 until then. */
    private record Wait(List<String> marks, ScanId name, long logEnd) {}

    private final PostgresServer server;
    private final String publication;
    private final OpenWriters writers;
    private final Map<TableId, Wait> waits = new HashMap<>();
    private int begun;

    public StalePublicationGuard(PostgresServer server, String publication) {
        this.server = server;
        this.publication = publication;
        this.writers = new OpenWriters(server);
    }

    /** See {@link io.nificdc.api.source.SnapshotBarrier#obstacleToStart}. */
    public synchronized Optional<String> obstacle(CatalogTable table, Position checkpoint) {
        if (!server.call(this::hasDefect)) {
            return Optional.empty();
        }
        List<String> marks = table.declared().marks();
        Wait wait = waits.get(table.id());
        if (wait == null || !wait.marks.equals(marks)) {
            wait = new Wait(marks, new ScanId.Snapshot(new Generation(table.id(), 0, ++begun)), 0);
            waits.put(table.id(), wait);
        }
        String open = wait.logEnd == 0 ? writers.await(Set.of(wait.name)).get(wait.name) : null;
        if (open != null) {
            return Optional.of(open);
        }
        // The log of a restored server may end earlier than it did.
        if (wait.logEnd == 0 || wait.logEnd > checkpoint.offset()) {
            long end = server.call(Lsn::end);
            wait = new Wait(marks, wait.name, wait.logEnd == 0 ? end : Math.min(wait.logEnd, end));
            waits.put(table.id(), wait);
        }
        return wait.logEnd <= checkpoint.offset()
                ? Optional.empty()
                : Optional.of("it starts once the reader has reached " + Lsn.label(wait.logEnd)
                        + ", since this version of PostgreSQL could otherwise leave its changes out");
    }

    /** A publication of all tables has had each from its creation. */
    private boolean hasDefect(Session session) throws SQLException {
        long version = Long.parseLong(session.queryText("SHOW server_version_num"));
        return version < MENDED_IN.getOrDefault(version / 1_00_00, 0L)
                && session.queryLong(
                                "SELECT count(*) FROM pg_publication WHERE pubname = ?::text AND puballtables",
                                publication)
                        == 0;
    }
}
