package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.connectors.duckdb.DuckDbAccess;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.flows.nifi.NiFiApi;
import io.nificdc.flows.nifi.NiFiLogin;
import io.nificdc.servers.mysql.LocalMySql;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One transaction of 2 GB, through a real NiFi with a heap of 512 MB. */
@Tag("long")
class HugeTransactionTest {
    private static final long HEAP_BYTES = 512L << 20;
    private static final int ROWS = 1_000_000;
    private static final int ROW_BYTES = 2176;
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    @TempDir
    Path folder;

    @Test
    void itIsMergedWholeAlsoAfterARestartInItsMiddle() throws Exception {
        Path file = folder.resolve("copy.duckdb");
        try (LocalMySql mysql = new LocalMySql(
                folder.resolve("mysql"),
                "--sync-binlog=0",
                "--innodb-doublewrite=OFF",
                "--innodb-redo-log-capacity=1G")) {
            mysql.execute("CREATE DATABASE big; CREATE TABLE big.t (id INT PRIMARY KEY, body TEXT)");
            try (Command first = run(mysql)) {
                first.awaitOutput("big.t +INCREMENTAL_REPLICATION");
                mysql.execute("SET cte_max_recursion_depth = " + ROWS
                        + "; INSERT INTO big.t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < "
                        + ROWS + ") SELECT n, REPEAT(MD5(n), " + ROW_BYTES / 32 + ") FROM s");
                await().atMost(PATIENCE).until(() -> Files.size(file) + new File(file + ".wal").length() > 100_000_000);
                first.askToStop();
                first.awaitExit(0);
            }
            assertThat(queryCopy(file, "count(*)"))
                    .as("the restart came before the commit")
                    .isZero();

            try (Command second = run(mysql)) {
                assertThat(heapOfNiFi(second)).isLessThanOrEqualTo(HEAP_BYTES);
                await().atMost(PATIENCE)
                        .pollInterval(Duration.ofSeconds(5))
                        .until(() -> queryCopy(file, "count(*)") > 0);
                second.askToStop();
                assertThat(second.awaitExit(0)).doesNotContain("SNAPSHOT_REPLICATION");
            }
        }
        assertThat(queryCopy(file, "count(*)")).isEqualTo(ROWS);
        assertThat(queryCopy(
                        file, "count(DISTINCT id) FILTER (body = repeat(md5(id::VARCHAR), " + ROW_BYTES / 32 + "))"))
                .isEqualTo(ROWS);
        assertThat(Files.readString(Path.of(file + ".nifi/logs/nifi-app.log")))
                .doesNotContain("OutOfMemoryError", "Unexpected error", "cannot be read after")
                .containsOnlyOnce("to SNAPSHOT_REPLICATION");
    }

    /** The JVM lets this variable win over its command line. */
    private Command run(LocalMySql mysql) throws IOException {
        return Command.run(folder, mysql, Map.of("_JAVA_OPTIONS", "-Xms64m -Xmx" + HEAP_BYTES), "--tables", "big.t");
    }

    private long heapOfNiFi(Command run) throws IOException {
        return new NiFiApi(run.awaitCanvas().getPort(), new NiFiLogin(folder.resolve("copy.duckdb.nifi")))
                .get("system-diagnostics")
                .requiredAt("/systemDiagnostics/aggregateSnapshot/maxHeapBytes")
                .asLong();
    }

    private static long queryCopy(Path file, String aggregate) throws Exception {
        try (Session session = new Session(DuckDbAccess.borrow(file, /* readOnly= */ true, PATIENCE))) {
            return session.queryLong("SELECT " + aggregate + " FROM big.t");
        }
    }
}
