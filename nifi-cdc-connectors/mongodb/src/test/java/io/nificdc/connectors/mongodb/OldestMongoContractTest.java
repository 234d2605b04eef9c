package io.nificdc.connectors.mongodb;

import io.nificdc.servers.mongodb.LocalMongo;
import io.nificdc.testkit.source.SharedMongo;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("long")
class OldestMongoContractTest extends MongoContractTest {
    @Override
    public LocalMongo server(boolean losesLog) {
        return SharedMongo.of(new LocalMongo.Setup(
                "mongodb=6.0", losesLog ? SharedMongo.SHORT_OPLOG.serverOptions() : List.of(), ""));
    }
}
