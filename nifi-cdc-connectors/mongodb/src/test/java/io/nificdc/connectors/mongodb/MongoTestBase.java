package io.nificdc.connectors.mongodb;

import io.nificdc.servers.mongodb.LocalMongo;
import io.nificdc.testkit.source.SharedMongo;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline, with a database of its own on the shared replica set. */
@Tag("integration")
abstract class MongoTestBase {
    @TempDir
    Path folder;

    MongoPipeline pipeline;

    LocalMongo server() {
        return SharedMongo.server();
    }

    @BeforeEach
    void createPipeline() {
        pipeline = new MongoPipeline(folder, server());
    }

    @AfterEach
    void closePipeline() {
        pipeline.close();
    }

    /** Leaves a collection t with two documents, replicating. */
    void replicateSmallCollection() throws Exception {
        pipeline.insert("t", "{_id: 'a', v: 1}", "{_id: 'b', v: 2}");
        pipeline.assertCopied("t");
    }
}
