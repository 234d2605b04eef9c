package io.nificdc.sandbox.replication;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.sandbox.SharedMySql;
import io.nificdc.sandbox.mysql.LocalMySql;
import io.nificdc.sandbox.standin.StandIn;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline, with a database of its own on the shared server. */
abstract class PipelineTest {
    @TempDir
    Path folder;

    MySqlPipeline pipeline;
    StandIn standIn;

    @BeforeEach
    void createPipeline() throws Exception {
        pipeline = new MySqlPipeline(folder, server());
    }

    LocalMySql server() {
        return SharedMySql.SERVER;
    }

    @AfterEach
    void closePipeline() throws SQLException {
        pipeline.close();
        if (standIn != null) {
            standIn.close();
        }
    }

    /** Version 0 stands for standard tables. */
    void intoStandIn(int icebergVersion) throws Exception {
        intoStandIn(IngestionMethod.SNOWPIPE_STREAMING, icebergVersion);
    }

    void intoStandIn(IngestionMethod method, int icebergVersion) throws Exception {
        pipeline.restart();
        if (standIn == null) {
            standIn = new StandIn(folder);
            standIn.settings.clock = pipeline::now;
        }
        pipeline.copy = StandInCopy.of(standIn, method, icebergVersion);
    }

    enum Into {
        DUCKDB,
        STAND_IN
    }

    void replicateInto(Into destination) throws Exception {
        if (destination == Into.STAND_IN) {
            intoStandIn(0);
        }
    }

    /** Leaves a table t (id, v) with two rows, replicating. */
    void replicateSmallTable() throws Exception {
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20)");
        pipeline.assertCopied("t");
    }
}
