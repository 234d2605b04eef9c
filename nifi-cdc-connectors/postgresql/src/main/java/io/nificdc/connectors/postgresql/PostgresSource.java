package io.nificdc.connectors.postgresql;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.source.ChangeLog;
import io.nificdc.api.source.LogRetention;
import io.nificdc.api.source.SnapshotBarrier;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.connectors.postgresql.catalog.TableCatalog;
import io.nificdc.connectors.postgresql.catalog.UnsupportedTables;
import io.nificdc.connectors.postgresql.server.PostgresLogin;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.Slots;
import io.nificdc.connectors.postgresql.snapshot.StalePublicationGuard;
import java.util.List;
import java.util.Optional;

/** One PostgreSQL database as the source, read through a publication and a replication slot. */
public final class PostgresSource implements Source {
    private final PostgresServer server;
    private final ServerChecks checks;
    private final SourceCatalog catalog;
    private final PostgresChangeLog log;
    private final SnapshotBarrier barrier;

    /**
     * Creates the source, which connects only when it is first used. If {@code slot} is blank, the connector names the
     * slot.
     */
    public PostgresSource(PostgresLogin login, String publication, String slot) {
        server = new PostgresServer(login);
        TableCatalog tables = new TableCatalog(publication);
        Slots slots = new Slots(server, publication, slot);
        checks = new ServerChecks(server, tables, slots);
        catalog = new PostgresCatalog(server, tables, new UnsupportedTables(publication), checks);
        log = new PostgresChangeLog(server, tables, slots);
        barrier = new PostgresSnapshotBarrier(server, log, new StalePublicationGuard(server, publication));
    }

    @Override
    public String uri() {
        return server.login().uri();
    }

    @Override
    public List<CheckResult> check() {
        return checks.required();
    }

    @Override
    public SourceCatalog catalog() {
        return catalog;
    }

    @Override
    public ChangeLog log() {
        return log;
    }

    @Override
    public Optional<SnapshotBarrier> barrier() {
        return Optional.of(barrier);
    }

    @Override
    public Optional<LogRetention> retention() {
        return Optional.of(log);
    }

    @Override
    public void close() {
        server.close();
    }
}
