package io.nificdc.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import io.nificdc.servers.mongodb.LocalMongo;
import io.nificdc.servers.mongodb.MongoBank;
import io.nificdc.servers.source.Accounts;
import io.nificdc.testkit.source.Pipeline;
import io.nificdc.testkit.source.ReleasedSourceContract;
import io.nificdc.testkit.source.SharedMongo;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The test of a lost oplog has a server of its own, as the other tests would overrun its small oplog. */
class MongoContractTest extends ReleasedSourceContract {
    private MongoPipeline own;

    LocalMongo server(boolean losesLog) {
        return losesLog ? SharedMongo.withShortOplog() : SharedMongo.server();
    }

    @Override
    public Pipeline newPipeline(boolean losesLog) {
        own = new MongoPipeline(folder, server(losesLog));
        return own;
    }

    @Override
    public void create(String table) {
        own.mongo.createWithPostImages(own.table(table));
    }

    @Override
    public void put(String table, int plus, int... keys) {
        try (ClientSession session = own.mongo.admin().startSession()) {
            session.withTransaction(() -> {
                IntStream.of(keys)
                        .forEach(key -> own.collection(table)
                                .updateOne(
                                        session,
                                        Filters.eq(key),
                                        Updates.set("v", key + plus),
                                        new UpdateOptions().upsert(true)));
                return true;
            });
        }
    }

    @Override
    public void delete(String table, int key) {
        own.collection(table).deleteOne(Filters.eq(key));
    }

    @Override
    public void drop(String table) {
        own.collection(table).drop();
    }

    @Override
    public void rename(String table, String to) {
        own.collection(table).renameCollection(new MongoNamespace(own.database, to));
    }

    @Override
    public void loseLog() throws Exception {
        SharedMongo.rollOplog(own.mongo, () -> true);
        // The earliest position is the oplog's first whole second, so later writes must not share the one that was cut.
        long cutSecond = own.mongo.logEnd().getTime();
        await().until(() -> Instant.now().getEpochSecond() > cutSecond);
    }

    @Override
    public Accounts newBank() {
        return new MongoBank(own.mongo, own.database);
    }

    @Override
    public String value() {
        return "CAST(data ->> 'v' AS INT)";
    }

    @Test
    @Tag(LOSES_LOG)
    void aReaderThatIsBehindByHalfOfTheOplogIsWarned() throws Exception {
        loseLog();
        create("t");
        pipeline.assertCopied("t");
        put("t", 10, 1);
        pipeline.look();
        pipeline.skip(Duration.ofDays(1));
        pipeline.look();
        assertThat(pipeline.look().get("health")).contains("may soon discard log", "replSetResizeOplog");
    }
}
