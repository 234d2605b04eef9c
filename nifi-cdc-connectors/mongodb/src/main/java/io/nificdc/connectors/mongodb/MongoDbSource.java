package io.nificdc.connectors.mongodb;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceTable;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.mongodb.server.MongoLogin;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.snapshot.CollectionCatalog;
import io.nificdc.connectors.mongodb.stream.MongoChangeStream;
import io.nificdc.connectors.mongodb.stream.Oplog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A MongoDB replica set or sharded cluster as the source. Each collection is a table, and offsets are cluster times. */
public final class MongoDbSource implements Source {
    private final MongoServer server;
    private final CollectionCatalog catalog;
    private final Oplog oplog;
    private final Map<TableId, Long> missingImages = new ConcurrentHashMap<>();

    /** Connects only when first used. */
    public MongoDbSource(MongoLogin login) {
        this.server = new MongoServer(login);
        this.catalog = new CollectionCatalog(server);
        this.oplog = new Oplog(server);
    }

    @Override
    public String uri() {
        return server.uri();
    }

    @Override
    public List<CheckResult> check() {
        return new DeploymentChecks(server).required();
    }

    @Override
    public List<CheckResult> advise(Set<TableId> tables) {
        return new DeploymentChecks(server).advice(tables);
    }

    @Override
    public List<TableId> tables() {
        return catalog.collections();
    }

    @Override
    public String howToSelect() {
        return "Set Included Collection Names, or an Included Collection Regex that matches the whole of database.collection."
                + " The login sees only the databases that it may read";
    }

    @Override
    public SourceTable describe(TableId table) {
        return catalog.describe(table);
    }

    @Override
    public List<String> warnings(TableId table, List<String> logicalKey) {
        return catalog.warnings(table, missingImages.get(table));
    }

    @Override
    public Position now() {
        return oplog.end();
    }

    /** Each query waits for that by itself. */
    @Override
    public Map<Generation, String> awaitVisible(Set<Generation> snapshots) {
        return Map.of();
    }

    @Override
    public LogContinuity trace(Position from) {
        return oplog.trace(from);
    }

    @Override
    public Optional<String> retentionRisk(Position checkpoint, Duration behind) {
        return oplog.lengthBelow(behind.multipliedBy(2))
                .map(length -> "the oplog reaches back only " + length.toMinutes()
                        + " min. On each member, run replSetResizeOplog with a larger minRetentionHours");
    }

    /** All members share one oplog. */
    @Override
    public boolean hasRepeatsAfter(Position position) {
        return false;
    }

    @Override
    public Position begin(String installation) {
        return oplog.locate(new StartPoint.Latest());
    }

    @Override
    public Position locate(StartPoint place, Position checkpoint) {
        return oplog.locate(place);
    }

    @Override
    public ChangeStream read(Position from, Map<TableId, List<String>> tables) {
        missingImages.clear();
        return new MongoChangeStream(server, from, tables, missingImages);
    }

    @Override
    public void close() {
        server.close();
    }
}
