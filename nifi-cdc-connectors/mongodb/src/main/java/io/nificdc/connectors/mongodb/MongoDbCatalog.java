package io.nificdc.connectors.mongodb;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.api.source.SourceTable;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.snapshot.CollectionCatalog;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists the collections of a MongoDB deployment, and describes those that can be replicated. */
final class MongoDbCatalog implements SourceCatalog {
    private final MongoServer server;
    private final Map<TableId, Long> missingImages;
    private final CollectionCatalog catalog;

    MongoDbCatalog(MongoServer server, Map<TableId, Long> missingImages) {
        this.server = server;
        this.missingImages = missingImages;
        this.catalog = new CollectionCatalog(server);
    }

    @Override
    public List<TableId> tables() {
        return catalog.collections();
    }

    @Override
    public SourceTable describe(TableId table) {
        return catalog.describe(table);
    }

    @Override
    public String howToSelect() {
        return "Set Included Collection Names, or an Included Collection Regex that matches the whole of database.collection."
                + " The login sees only the databases that it may read";
    }

    @Override
    public List<String> warnings(TableId table, List<String> logicalKey) {
        return catalog.warnings(table, missingImages.get(table));
    }

    @Override
    public List<CheckResult> advise(Set<TableId> tables) {
        return new DeploymentChecks(server).advice(tables);
    }
}
