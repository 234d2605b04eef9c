package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.servers.copy.DuckDbCopy;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gigabytes of large values reach DuckDB under its default memory limit. */
@Tag("long")
class DuckDbLargeRowsTest extends MySqlTestBase {
    @Timeout(1200)
    @ParameterizedTest
    @CsvSource({"12000, 100000, true", "600, 1000000, true", "2500, 1000000, false"})
    void aSnapshotAndOneUpdateOfANumberPass(int rows, int bytes, boolean updates) throws Exception {
        pipeline.copy = new DuckDbCopy(pipeline.file, 1 << 30);

        pipeline.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, v MEDIUMTEXT); SET cte_max_recursion_depth = " + rows
                        + "; SET sql_log_bin = 0; INSERT INTO t WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < "
                        + rows + ") SELECT i, 0, REPEAT(MD5(i), " + bytes / 32 + ") FROM s; SET sql_log_bin = 1");
        try {
            catchUp();
            if (updates) {
                pipeline.execute("UPDATE t SET n = 1");
                catchUp();
            }

            assertThat(pipeline.troubles).isEmpty();
            assertThat(pipeline.snapshots("t")).isOne();
            assertThat(pipeline.query(
                            "SELECT n, _SNOWFLAKE_DELETED, count(*), count(*) FILTER (v = repeat(md5(id::TEXT), "
                                    + bytes / 32 + ")) FROM $.t GROUP BY ALL"))
                    .containsExactly((updates ? 1 : 0) + " false " + rows + " " + rows);
        } finally {
            pipeline.execute("DROP TABLE t");
        }
    }

    /** Unlike the pipeline's own, this may take minutes. */
    private void catchUp() throws Exception {
        Predicate<String> end = server().endOfLog();
        do {
            pipeline.runUntil(() -> true);
            assertThat(Thread.interrupted()).isFalse();
            assertThat(pipeline.viewState("t")).doesNotStartWith("FAILED");
        } while (!pipeline.viewState("t").startsWith("INCREMENTAL")
                || !end.test(pipeline.state().merged().label()));
    }
}
