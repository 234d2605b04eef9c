package io.nificdc.connectors.postgresql;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.ScanId;
import io.nificdc.api.source.SnapshotBarrier;
import io.nificdc.api.source.SourceTable;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.snapshot.OpenWriters;
import io.nificdc.connectors.postgresql.snapshot.PostgresTable;
import io.nificdc.connectors.postgresql.snapshot.StalePublicationGuard;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Delays a snapshot until its queries and the log agree on what has been committed. */
final class PostgresSnapshotBarrier implements SnapshotBarrier {
    private final PostgresServer server;
    private final PostgresChangeLog log;
    private final StalePublicationGuard stalePublication;
    private final OpenWriters writers;

    PostgresSnapshotBarrier(PostgresServer server, PostgresChangeLog log, StalePublicationGuard stalePublication) {
        this.server = server;
        this.log = log;
        this.stalePublication = stalePublication;
        this.writers = new OpenWriters(server);
    }

    @Override
    public Map<ScanId, String> awaitVisible(Set<ScanId> snapshots) {
        // After a crash, other commits could take the LSNs of unflushed log, and so come before the snapshot's start.
        server.call(Session.Action.asWork(session -> Lsn.awaitFlushed(session, log.lastEnd())));
        return writers.await(snapshots);
    }

    @Override
    public Optional<String> obstacleToStart(SourceTable table, Position checkpoint) {
        return stalePublication.obstacle(((PostgresTable) table).present(), checkpoint);
    }
}
