package io.nificdc.sandbox.replication;

import io.nificdc.sandbox.SharedMongo;
import io.nificdc.sandbox.mongodb.LocalMongo;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("long")
class OldestMongoContractTest extends MongoContractTest {
    @Override
    LocalMongo server(boolean losesLog) {
        return SharedMongo.of(new LocalMongo.Setup(
                "mongodb=6.0", losesLog ? SharedMongo.SHORT_OPLOG.serverOptions() : List.of(), ""));
    }
}
