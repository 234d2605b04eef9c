package io.nificdc.connectors.mongodb.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoClient;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import io.nificdc.servers.mongodb.LocalMongo;
import io.nificdc.servers.process.FaultyProxy;
import io.nificdc.testkit.source.SharedMongo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.conversions.Bson;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("integration")
class MongoTimeoutTest {
    private static final Duration TIMEOUT = Duration.ofMillis(500);
    private static final Bson SLOW = Filters.where("sleep(" + 3 * TIMEOUT.toMillis() + ") || true");

    private final LocalMongo mongo = SharedMongo.server();
    private final TableId table = new TableId(SharedMongo.newDatabase(), "t");

    private MongoServer connect(String uri) {
        return new MongoServer(new MongoLogin(uri, LocalMongo.USER, mongo.password()), TIMEOUT);
    }

    private BsonDocument find(MongoServer server, Read kind, Bson filter) {
        return server.call(
                kind,
                client -> client.getDatabase(table.schema())
                        .getCollection(table.name(), BsonDocument.class)
                        .find(filter)
                        .first());
    }

    @BeforeEach
    void insert() {
        mongo.collection(table).insertOne(BsonDocument.parse("{_id: 1}"));
    }

    @Test
    void aReadOnADeadConnectionIsSentAgain() throws Exception {
        try (FaultyProxy proxy = new FaultyProxy(mongo.entrances().getFirst().port());
                MongoServer server = connect("mongodb://127.0.0.1:" + proxy.port() + "/?directConnection=true")) {
            BsonDocument first = find(server, Read.QUICK, Filters.empty());
            assertThat(proxy.silence()).isPositive();

            assertThat(find(server, Read.QUICK, Filters.empty())).isNotNull().isEqualTo(first);
        }
    }

    @Test
    void aQueryThatIsOnlySlowGetsMoreTimeAtTheNextAttempt() {
        try (MongoServer server = connect(mongo.uri())) {
            assertThatThrownBy(() -> find(server, Read.COLLECTION_SCAN, SLOW)).isInstanceOf(UnavailableException.class);

            assertThat(find(server, Read.COLLECTION_SCAN, SLOW)).isNotNull();
        }
    }

    /** The driver resumes a change stream by itself after a timeout, which must not go on for ever. */
    @Test
    void soDoesAChangeStreamThatSearchesForLong() {
        Bson slow = Aggregates.match(Filters.expr(BsonDocument.parse("{$function: {body: 'function() { sleep("
                + 3 * TIMEOUT.toMillis() + "); return true; }', args: [], lang: 'js'}}")));
        try (MongoServer server = connect(mongo.uri())) {
            BsonTimestamp start = ClusterTimes.timestamp(server.logEnd() + 1);
            Function<MongoClient, Object> firstEvent = client -> {
                try (var events = client.getDatabase(table.schema())
                        .watch(List.of(slow))
                        .startAtOperationTime(start)
                        .maxAwaitTime(100, TimeUnit.MILLISECONDS)
                        .cursor()) {
                    mongo.collection(table).insertOne(new BsonDocument());
                    return events.next();
                }
            };
            assertThatThrownBy(() -> server.call(Read.OPLOG_SEARCH, firstEvent))
                    .isInstanceOf(UnavailableException.class);

            assertThat(server.call(Read.OPLOG_SEARCH, firstEvent)).isNotNull();
        }
    }

    @Test
    void theAdviceForASlowLookupWorks() {
        String advised = "socketTimeoutMS=600000";
        try (MongoServer usual = connect(mongo.uri());
                MongoServer patient = connect(mongo.uri() + "&" + advised)) {
            assertThatThrownBy(() -> find(usual, Read.QUICK, SLOW)).hasMessageContaining(advised);

            assertThat(find(patient, Read.QUICK, SLOW)).isNotNull();
        }
    }

    @Test
    void aTimeoutGivesNeitherQuickReadsNorOtherKindsMoreTime() {
        try (MongoServer server = connect(mongo.uri())) {
            for (Read kind : List.of(Read.QUICK, Read.COLLECTION_SCAN, Read.QUICK, Read.OPLOG_SEARCH)) {
                assertThatThrownBy(() -> find(server, kind, SLOW))
                        .as("%s", kind)
                        .isInstanceOf(UnavailableException.class);
            }
        }
    }
}
