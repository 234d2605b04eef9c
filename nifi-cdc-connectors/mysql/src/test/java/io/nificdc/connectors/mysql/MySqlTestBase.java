package io.nificdc.connectors.mysql;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.source.SharedMySql;
import io.nificdc.testkit.source.StandInCopy;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline, with a database of its own on the shared server. */
@Tag("integration")
public abstract class MySqlTestBase {
    @TempDir
    public Path folder;

    public MySqlPipeline pipeline;
    public StandIn standIn;

    @BeforeEach
    public void createPipeline() throws Exception {
        pipeline = new MySqlPipeline(folder, server());
    }

    public LocalMySql server() {
        return SharedMySql.SERVER;
    }

    @AfterEach
    public void closePipeline() throws SQLException {
        pipeline.close();
        if (standIn != null) {
            standIn.close();
        }
    }

    /** Version 0 stands for standard tables. */
    public void intoStandIn(int icebergVersion) throws Exception {
        intoStandIn(IngestionMethod.SNOWPIPE_STREAMING, icebergVersion);
    }

    public void intoStandIn(IngestionMethod method, int icebergVersion) throws Exception {
        pipeline.restart();
        if (standIn == null) {
            standIn = new StandIn(folder);
            standIn.settings.clock = pipeline::now;
        }
        pipeline.copy = StandInCopy.of(standIn, method, icebergVersion);
    }

    public enum Into {
        DUCKDB,
        STAND_IN
    }

    public void replicateInto(Into destination) throws Exception {
        if (destination == Into.STAND_IN) {
            intoStandIn(0);
        }
    }

    /** Leaves a table t (id, v) with two rows, replicating. */
    public void replicateSmallTable() throws Exception {
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20)");
        pipeline.assertCopied("t");
    }
}
