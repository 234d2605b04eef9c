package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.MySqlPipeline;
import io.nificdc.testkit.source.SharedMySql;
import io.nificdc.testkit.source.SmallDisk;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The DuckDB file's disk fills up at different moments, and later has room again. */
@Tag("long")
class DuckDbFullDiskTest {
    private static final String ROWS =
            "REPLACE INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 1000) SELECT n, HEX(RANDOM_BYTES(1000)) FROM s";

    @TempDir
    Path folder;

    /** With no room the journal fails, with some the merge, and with more the moving of DuckDB's log into its file. */
    @ParameterizedTest
    @ValueSource(longs = {0, 3_000_000, 7_000_000})
    void changesWaitAndNoneIsLost(long bytesLeft) throws Exception {
        try (SmallDisk disk = new SmallDisk(folder.resolve("disk"));
                MySqlPipeline pipeline = new MySqlPipeline(disk.folder, SharedMySql.SERVER)) {
            pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)");
            pipeline.assertCopied();
            try (AutoCloseable ignored = disk.fill(bytesLeft)) {
                for (int round = 0; pipeline.troubles.isEmpty(); round++) {
                    pipeline.execute(ROWS.replace("SELECT n,", "SELECT n + " + round * 500 + ","));
                    pipeline.runUntil(() -> !pipeline.troubles.isEmpty()
                            || pipeline.state().merged().label().equals(pipeline.mysql.logEnd()));
                    pipeline.restart();
                }
                pipeline.runUntil(() -> pipeline.troubles.size() > 3);
                assertThat(pipeline.troubles).anyMatch(trouble -> trouble.contains("No space left on device"));
            }
            pipeline.assertCopied();
            assertThat(pipeline.snapshots("t")).isOne();
        }
    }

    /** With less than 12 kB, not even the head of the new file fits. */
    @ParameterizedTest
    @ValueSource(longs = {0, 4096, 1_000_000})
    void theFirstLoadWaits(long bytesLeft) throws Exception {
        try (SmallDisk disk = new SmallDisk(folder.resolve("disk"));
                MySqlPipeline pipeline = new MySqlPipeline(disk.folder, SharedMySql.SERVER)) {
            pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT);" + ROWS);
            try (AutoCloseable ignored = disk.fill(bytesLeft)) {
                pipeline.runUntil(() -> pipeline.troubles.size() > 3);
                assertThat(pipeline.troubles).anyMatch(trouble -> trouble.contains("No space left on device"));
            }
            pipeline.assertCopied();
        }
    }
}
