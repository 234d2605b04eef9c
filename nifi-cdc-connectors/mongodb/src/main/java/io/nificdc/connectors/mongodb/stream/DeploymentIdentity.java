package io.nificdc.connectors.mongodb.stream;

import com.mongodb.MongoException;
import com.mongodb.client.model.Filters;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mongodb.server.MongoServer;
import java.util.Optional;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.conversions.Bson;

/**
 * Tells one deployment from another of the same name. The login may not read a deployment's own id, so two facts stand
 * in for it. Both are needed because either can change alone: signing keys expire, and movePrimary gives collections
 * new UUIDs.
 *
 * @param signingKey the id of the key that signs cluster times, or 0 if the server does not sign them
 * @param uuid the UUID of {@code collection}
 */
record DeploymentIdentity(long signingKey, String uuid, TableId collection) {
    /** Identifies the deployment by the first of these collections that exists. */
    static Optional<DeploymentIdentity> of(MongoServer server, Set<TableId> collections) {
        return collections.stream()
                .sorted()
                .map(collection -> uuid(server, collection)
                        .filter(uuid -> !uuid.isEmpty())
                        .map(uuid -> new DeploymentIdentity(server.signingKey(), uuid, collection)))
                .filter(Optional::isPresent)
                .findFirst()
                .flatMap(found -> found);
    }

    /** Returns whether the server has another signing key, and also another collection or none under this name. */
    boolean differsOn(MongoServer server) {
        return (signingKey == 0 || signingKey != server.signingKey())
                && uuid(server, collection)
                        .filter(present -> !present.equals(uuid))
                        .isPresent();
    }

    /** Matches the events after which the name stands for another collection, or for none. */
    Bson replacements() {
        return Filters.and(
                Filters.in("operationType", "drop", "rename", "reshardCollection"),
                Filters.or(Filters.eq("ns.coll", collection.name()), Filters.eq("to.coll", collection.name())));
    }

    /** Returns a collection's UUID, "" if the collection does not exist, or empty if the login may not list it. */
    private static Optional<String> uuid(MongoServer server, TableId collection) {
        return server.call(mongo -> {
            try {
                BsonDocument found = mongo.getDatabase(collection.schema())
                        .listCollections(BsonDocument.class)
                        .filter(Filters.and(Filters.eq("name", collection.name()), Filters.exists("info.uuid")))
                        .first();
                return Optional.of(
                        found == null
                                ? ""
                                : found.getDocument("info")
                                        .getBinary("uuid")
                                        .asUuid()
                                        .toString());
            } catch (MongoException e) {
                Oplog.requireCode(e, MongoServer.UNAUTHORIZED);
                return Optional.empty();
            }
        });
    }
}
