package io.nificdc.connectors.mongodb;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.mongodb.server.MongoLogin;
import io.nificdc.servers.mongodb.LocalMongo;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.testkit.source.Pipeline;
import io.nificdc.testkit.source.SharedMongo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;

/** A pipeline from a database of its own in MongoDB. Documents are given as Extended JSON. */
final class MongoPipeline extends Pipeline {
    final LocalMongo mongo;

    /** Takes effect at the next {@link #restart}. */
    MongoLogin login;

    MongoPipeline(Path folder, LocalMongo mongo) {
        super(folder, SharedMongo.newDatabase());
        this.mongo = mongo;
        this.login = loginTo(mongo);
    }

    @Override
    public LocalSource server() {
        return mongo;
    }

    @Override
    public Source source() {
        return new MongoDbSource(login);
    }

    @Override
    public List<TableId> allTables() {
        return db().listCollectionNames().map(this::table).into(new ArrayList<>());
    }

    @Override
    public Map<String, String> stream() {
        return status().entries("oplog.position", "oplog.position.rewind");
    }

    MongoDatabase db() {
        return mongo.admin().getDatabase(database);
    }

    MongoCollection<BsonDocument> collection(String name) {
        return mongo.collection(table(name));
    }

    void insert(String collection, String... documents) {
        collection(collection)
                .insertMany(Arrays.stream(documents).map(BsonDocument::parse).toList());
    }

    void update(String collection, String filter, String change) {
        collection(collection).updateMany(BsonDocument.parse(filter), BsonDocument.parse(change));
    }

    void delete(String collection, String filter) {
        collection(collection).deleteMany(BsonDocument.parse(filter));
    }

    void command(String command) {
        db().runCommand(BsonDocument.parse(command));
    }

    /** The id and the data of each live row. */
    List<String> live(String collection) throws Exception {
        return select("SELECT `id`, " + copy.asJson("`data`") + " FROM $" + collection
                + " WHERE NOT _SNOWFLAKE_DELETED ORDER BY 1");
    }

    /** The connector's login on a server. */
    static MongoLogin loginTo(LocalMongo server) {
        return new MongoLogin(server.uri(), LocalMongo.USER, server.password());
    }
}
