package io.nificdc.sandbox.replication;

import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline, with a database of its own on the shared server. */
abstract class PipelineTest {
    @TempDir
    Path folder;

    Pipeline pipeline;

    @BeforeEach
    void createPipeline() throws SQLException {
        pipeline = new Pipeline(folder);
    }

    @AfterEach
    void closePipeline() {
        pipeline.close();
    }

    /** Leaves a table t (id, v) with two rows, replicating. */
    void replicateSmallTable() throws Exception {
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20)");
        pipeline.assertCopied("t");
    }
}
