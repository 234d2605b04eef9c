package io.nificdc.connectors.mongodb;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeLog;
import io.nificdc.api.source.LogRetention;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.connectors.mongodb.server.MongoLogin;
import io.nificdc.connectors.mongodb.server.MongoServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A MongoDB replica set or sharded cluster as the source. Each collection is a table, and offsets are cluster times.
 * This source needs no {@link SnapshotBarrier}, because each query waits until its member has caught up with the
 * oplog.
 */
public final class MongoDbSource implements Source {
    private final MongoServer server;
    private final SourceCatalog catalog;
    private final MongoDbChangeLog log;

    /** Creates the source, which connects only when it is first used. */
    public MongoDbSource(MongoLogin login) {
        server = new MongoServer(login);
        // The stream notes where a collection's post-images began to be missing, and the catalog warns of that.
        Map<TableId, Long> missingImages = new ConcurrentHashMap<>();
        catalog = new MongoDbCatalog(server, missingImages);
        log = new MongoDbChangeLog(server, missingImages);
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
    public SourceCatalog catalog() {
        return catalog;
    }

    @Override
    public ChangeLog log() {
        return log;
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
