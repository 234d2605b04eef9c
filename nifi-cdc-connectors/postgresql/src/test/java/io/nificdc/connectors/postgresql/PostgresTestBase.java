package io.nificdc.connectors.postgresql;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.source.SharedPostgres;
import io.nificdc.testkit.source.StandInCopy;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline, with a schema of its own on the shared server. */
@Tag("integration")
abstract class PostgresTestBase {
    /** SQL for text that the server stores apart from its row, as it is long and does not compress. */
    static final String LARGE = "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 200))";

    @TempDir
    Path folder;

    PostgresPipeline pipeline;
    private StandIn standIn;

    @BeforeEach
    void createPipeline() throws SQLException {
        pipeline = new PostgresPipeline(folder, SharedPostgres.server());
    }

    @AfterEach
    void closePipeline() throws Exception {
        pipeline.close();
        if (standIn != null) {
            standIn.close();
        }
    }

    /** Into the stand-in. Without a method, it stays DuckDB. */
    void replicateBy(IngestionMethod method) throws Exception {
        if (method != null) {
            standIn = new StandIn(folder);
            pipeline.copy = StandInCopy.of(standIn, method, 0);
        }
    }

    /** Leaves a table t with two rows, replicating. */
    void replicateSmallTable() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int, note varchar(10))",
                "INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'b')");
        pipeline.assertCopied("t");
    }
}
