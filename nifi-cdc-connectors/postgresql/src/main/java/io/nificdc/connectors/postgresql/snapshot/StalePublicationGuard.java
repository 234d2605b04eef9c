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
 * Delays a table's start on a server with a known defect. Once such a server has decoded a transaction that wrote to a
 * table before the table was published, it leaves out the table's changes for the rest of the connection. A table's
 * start opens a new connection at the checkpoint, so the checkpoint must first be past all those transactions.
 */
public final class StalePublicationGuard {
    /**
     * The first release without the defect, by major version. Every release of 12 has the defect, and none from 18 on.
     */
    private static final Map<Long, Long> FIXED_IN =
            Map.of(12L, Long.MAX_VALUE, 13L, 13_00_21L, 14L, 14_00_18L, 15L, 15_00_13L, 16L, 16_00_09L, 17L, 17_00_05L);

    /**
     * The wait for one membership in the publication. {@code logEnd} is where the log ended once the table's writers
     * had finished, or 0 until then.
     */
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

    /**
     * Returns why a table must not start yet, as {@link io.nificdc.api.source.SnapshotBarrier#obstacleToStart}
     * describes.
     */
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

    /** A publication FOR ALL TABLES is not affected, because it has had each table since the table's creation. */
    private boolean hasDefect(Session session) throws SQLException {
        long version = Long.parseLong(session.queryText("SHOW server_version_num"));
        return version < FIXED_IN.getOrDefault(version / 1_00_00, 0L)
                && session.queryLong(
                                "SELECT count(*) FROM pg_publication WHERE pubname = ?::text AND puballtables",
                                publication)
                        == 0;
    }
}
