package io.nificdc.testkit.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ReadConcern;
import com.mongodb.client.MongoCollection;
import io.nificdc.api.model.TableId;
import io.nificdc.servers.mongodb.LocalMongo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.Document;

/** One real replica set for all tests. Each test takes a database of its own. */
public final class SharedMongo {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final Map<LocalMongo.Setup, LocalMongo> SERVERS = new ConcurrentHashMap<>();

    public static final String FAIL_POINTS = "--setParameter=enableTestCommands=1";

    public static final LocalMongo.Setup SHORT_OPLOG = LocalMongo.Setup.with("--oplogSize=1", "--syncdelay=1");

    private SharedMongo() {}

    public static LocalMongo server() {
        return of(LocalMongo.Setup.with(FAIL_POINTS));
    }

    /** One more, whose oplog holds a megabyte. */
    public static LocalMongo withShortOplog() {
        return of(SHORT_OPLOG);
    }

    public static LocalMongo of(LocalMongo.Setup setup) {
        return SERVERS.computeIfAbsent(setup, unused -> {
            try {
                return LocalMongo.replicaSet(newFolder(), 1, setup);
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    public static Path newFolder() throws IOException {
        return Files.createTempDirectory(Path.of("target"), "mongodb");
    }

    public static String newDatabase() {
        return "db" + DATABASES.incrementAndGet();
    }

    /** Writes elsewhere until the oplog has lost all that it holds now. {@code meanwhile} runs after each write. */
    public static void rollOplog(LocalMongo mongo, Callable<?> meanwhile) throws Exception {
        BsonTimestamp end = mongo.logEnd();
        MongoCollection<BsonDocument> oplog =
                mongo.collection(new TableId("local", "oplog.rs")).withReadConcern(ReadConcern.LOCAL);
        Instant deadline = Instant.now().plusSeconds(90);
        while (oplog.find().first().getTimestamp("ts").compareTo(end) <= 0) {
            assertThat(Instant.now()).as("the oplog rolls").isBefore(deadline);
            mongo.collection(new TableId("ballast", "ballast"))
                    .insertOne(new BsonDocument("text", new BsonString("x".repeat(120_000))));
            meanwhile.call();
        }
    }

    /** Fails so many of the connector's next commands of one kind. */
    public static void failNext(LocalMongo mongo, String command, int times, int code, TableId on) {
        mongo.command(new Document("configureFailPoint", "failCommand")
                .append("mode", new Document("times", times))
                .append(
                        "data",
                        new Document("failCommands", List.of(command))
                                .append("errorCode", code)
                                .append("namespace", on.toString())));
    }
}
