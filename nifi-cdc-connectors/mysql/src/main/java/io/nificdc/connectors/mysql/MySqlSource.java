package io.nificdc.connectors.mysql;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceTable;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.mysql.binlog.BinlogSettingsMonitor;
import io.nificdc.connectors.mysql.binlog.BinlogStream;
import io.nificdc.connectors.mysql.binlog.LogFinder;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.snapshot.TableCatalog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A MySQL or MariaDB server as the source. Its log goes by the server's UUID, or MariaDB's server id. */
public final class MySqlSource implements Source {

    private final MySqlServer server;
    private final Charsets charsets;
    private final TableCatalog catalog;
    private final SnapshotBarriers barriers;

    /** Connects only when first used. */
    public MySqlSource(MySqlLogin login) {
        this.server = new MySqlServer(login);
        this.charsets = new Charsets(server);
        this.catalog = new TableCatalog(
                server, charsets, table -> new BinlogStream(server, charsets, now(), Set.of(table), unused -> {}));
        this.barriers = new SnapshotBarriers(server);
    }

    @Override
    public String uri() {
        return server.login().uri();
    }

    @Override
    public List<CheckResult> check() {
        return ServerChecks.run(server.login());
    }

    @Override
    public Optional<SuspectedDrift> unloggedChanges(Position checkpoint) {
        return ServerChecks.whyUnlogged(server.login(), checkpoint.timeline().server())
                .map(SuspectedDrift::missedChanges);
    }

    @Override
    public List<TableId> tables() {
        return catalog.tables();
    }

    @Override
    public String howToSelect() {
        return "Set Included Table Names, or an Included Table Regex that matches the whole of database.table."
                + " The login sees only the tables that it may read: GRANT SELECT ON <database>.* TO <user>";
    }

    @Override
    public SourceTable describe(TableId table) {
        return catalog.describe(table);
    }

    @Override
    public Position now() {
        return server.call(session -> {
            LogStatus status = LogStatus.read(session);
            return BinlogOffsets.position(
                    session.queryText("SELECT " + MySqlServer.IDENTITY), status.file(), status.position(), "");
        });
    }

    @Override
    public List<String> warnings(TableId table, List<String> logicalKey) {
        return catalog.warnings(table, logicalKey);
    }

    @Override
    public Map<Generation, String> awaitVisible(Set<Generation> snapshots) {
        return barriers.await(snapshots);
    }

    @Override
    public LogContinuity trace(Position from) {
        server.followHostName();
        return server.call(session -> new LogFinder(server.login(), session).trace(from));
    }

    @Override
    public Optional<String> retentionRisk(Position checkpoint, Duration behind) {
        return server.call(BinlogRetention::read).shortfall(behind.multipliedBy(2));
    }

    @Override
    public List<CheckResult> advise(Set<TableId> tables) {
        return List.of(server.call(BinlogRetention::read).check());
    }

    @Override
    public boolean hasRepeatsAfter(Position position) {
        return LogFinder.hasRepeatsAfter(position);
    }

    @Override
    public Position begin(String installation) {
        return locate(new StartPoint.Latest());
    }

    @Override
    public Position locate(StartPoint place, Position checkpoint) {
        return locate(place);
    }

    private Position locate(StartPoint place) {
        return server.call(session -> new LogFinder(server.login(), session).locate(place));
    }

    @Override
    public ChangeStream read(Position from, Map<TableId, List<String>> tables) {
        return new BinlogStream(
                server,
                charsets,
                from,
                tables.keySet(),
                new BinlogSettingsMonitor(server, tables.keySet())::checkIfDue);
    }

    @Override
    public void close() {
        server.close();
    }
}
