package io.nificdc.lab.bench;

import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoIterable;
import io.nificdc.connectors.mongodb.server.ClusterTimes;
import io.nificdc.servers.mongodb.LocalMongo;
import java.util.Map;
import java.util.function.Predicate;
import org.bson.RawBsonDocument;

/** We, Debezium and a cursor that only counts take turns at the same documents. */
final class MongoBenchmarks {
    static final String BARE_CURSOR = "A bare cursor";

    private static final LocalMongo.Setup SERVER =
            LocalMongo.Setup.with("--wiredTigerCacheSizeGB=4", "--oplogSize=8192");

    private MongoBenchmarks() {}

    static Result snapshot(BenchEnvironment lab) throws Exception {
        int documents = lab.settings.rows();
        Result result = new Result("MongoDB: snapshot of %,d documents", documents);
        try (LocalMongo mongo = LocalMongo.replicaSet(lab.folder.resolve("mongodb-snapshot"), 1, SERVER)) {
            OrderDocuments orders = new OrderDocuments(mongo, documents);
            for (int round = 0; round < lab.settings.rounds(); round++) {
                try (Deployment ours = lab.install(mongo, lab.duckDb, Map.of())) {
                    result.add(MySqlBenchmarks.OURS, documents, ours.load(1));
                }
                orders.requireIn(lab.duckDb);
                MySqlBenchmarks.add(result, documents, lab.baseline.snapshot(mongo, documents));
                drain(result, documents, mongo.collection(OrderDocuments.ID).find(RawBsonDocument.class));
            }
        }
        return MySqlBenchmarks.compared(result);
    }

    /** The bare cursor asks for no documents after updates, so no connector could be as fast. */
    static Result stream(BenchEnvironment lab) throws Exception {
        int changes = lab.settings.rows();
        Result result = new Result("MongoDB: backlog of %,d changes", changes);
        try (LocalMongo mongo = LocalMongo.replicaSet(lab.folder.resolve("mongodb-stream"), 1, SERVER)) {
            OrderDocuments orders = new OrderDocuments(mongo, changes);
            try (Deployment ours = lab.install(mongo, lab.duckDb, Map.of())) {
                ours.load(1);
            }
            lab.keep();
            long start = ClusterTimes.offset(mongo.logEnd().getValue());
            orders.change(changes);
            Predicate<String> end = mongo.endOfLog();
            for (int round = 0; round < lab.settings.rounds(); round++) {
                try (Deployment ours = lab.resume(mongo)) {
                    result.add(MySqlBenchmarks.OURS, changes, ours.catchUp(end));
                }
                orders.requireIn(lab.duckDb);
                MySqlBenchmarks.add(result, changes, lab.baseline.backlog(mongo, start, changes));
                drain(
                        result,
                        changes,
                        mongo.admin()
                                .getDatabase(Orders.DATABASE)
                                .watch()
                                .startAtOperationTime(ClusterTimes.timestamp(start + 1))
                                .withDocumentClass(RawBsonDocument.class));
            }
        }
        return MySqlBenchmarks.compared(result);
    }

    private static void drain(Result result, int count, MongoIterable<RawBsonDocument> query) {
        long began = System.nanoTime();
        try (MongoCursor<RawBsonDocument> cursor = query.cursor()) {
            for (int i = 0; i < count; i++) {
                cursor.next();
            }
        }
        result.add(BARE_CURSOR, Map.of(Units.RATE, count * 1e9 / (System.nanoTime() - began)));
    }
}
