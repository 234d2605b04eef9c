package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ScanId;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.source.Traffic;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Semi-sync with no replica keeps a commit in the log, and out of sight, for as long as a test likes. */
@Tag("integration")
class SlowCommitTest {
    private static final String WAITS = "waits for a commit";
    private static LocalMySql withoutGtids;

    @TempDir
    Path folder;

    private final ExecutorService writers = Executors.newCachedThreadPool();

    @BeforeAll
    static void startServer(@TempDir Path home) throws Exception {
        withoutGtids = new LocalMySql(home, "--gtid-mode=OFF", "--plugin-load-add=semisync_master.so");
        withoutGtids.execute("REVOKE SELECT ON *.* FROM cdc; GRANT SELECT ON `db%`.* TO cdc");
    }

    @AfterAll
    static void stopServer() {
        withoutGtids.close();
    }

    @AfterEach
    void endWriters() {
        writers.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            PRIMARY KEY | DO 0 | INSERT INTO t VALUES (2)
            NULL        | DO 0 | INSERT INTO t VALUES (2)
            PRIMARY KEY | XA START 'x'; INSERT INTO t VALUES (2); XA END 'x'; XA PREPARE 'x' | XA COMMIT 'x'
            """)
    void withoutGtidsASnapshotWaitsForTheCommit(String key, String before, String commit) throws Exception {
        assertSnapshotWaits(withoutGtids, key, before, commit);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            PRIMARY KEY | DO 0 | INSERT INTO t VALUES (2)
            NULL        | DO 0 | INSERT INTO t VALUES (2)
            PRIMARY KEY | XA START 'x'; INSERT INTO t VALUES (2); XA END 'x'; XA PREPARE 'x' | XA COMMIT 'x'
            """)
    void onMariaDbASnapshotWaitsForTheCommit(String key, String before, String commit) throws Exception {
        LocalMySql mariaDb = SharedMySql.of(LocalMySql.Kind.MARIADB);
        try (AutoCloseable unused = SharedMySql.setting(mariaDb, "rpl_semi_sync_master_wait_point", "AFTER_SYNC")) {
            assertSnapshotWaits(mariaDb, key, before, commit);
        }
    }

    /** In about one of 500 consistent reads under such writes, MariaDB names a position whose last XA commit they do not see. */
    @Tag("long")
    @Test
    void onMariaDbATableWithoutAKeyIsCopiedExactlyUnderXaAndBesideAnUndecidedTransaction() throws Exception {
        LocalMySql mariaDb = SharedMySql.of(LocalMySql.Kind.MARIADB);
        try (MySqlPipeline pipeline = new MySqlPipeline(folder, mariaDb)) {
            pipeline.execute("CREATE TABLE t (n INT)");
            try (Session writer = mariaDb.admin()) {
                String insert =
                        "XA START 'y'; INSERT INTO " + pipeline.table("t") + " VALUES (1); XA END 'y'; XA PREPARE 'y'";
                AtomicBoolean writing = new AtomicBoolean(true);
                Future<?> writes = writers.submit(() -> {
                    while (writing.get()) {
                        writer.execute(insert + "; XA COMMIT 'y'");
                    }
                    return null;
                });
                try {
                    pipeline.runUntil(() -> pipeline.viewState("t").matches("INCREMENTAL.*|.*too busy.*"));
                } finally {
                    writing.set(false);
                }
                writes.get();
                pipeline.assertCopied();

                writer.execute(insert);
                pipeline.execute("CREATE TABLE later (n INT); INSERT INTO later VALUES (1)");
                pipeline.assertCopied();
                writer.execute("XA COMMIT 'y'");
                pipeline.assertCopied();
            }
        }
    }

    private void assertSnapshotWaits(LocalMySql server, String key, String before, String commit) throws Exception {
        try (MySqlPipeline pipeline = new MySqlPipeline(folder, server)) {
            pipeline.execute("CREATE TABLE t (id INT " + key + "); INSERT INTO t VALUES (1)");
            pipeline.execute(before);
            try (AutoCloseable unused = holdCommit(pipeline, commit)) {
                pipeline.runUntil(() -> pipeline.viewState("t").matches("INCREMENTAL.*|.*" + WAITS + ".*"));
            }
            pipeline.assertCopied();
            assertThat(pipeline.select("SELECT id FROM $t ORDER BY 1")).containsExactly("1", "2");
            assertThat(pipeline.viewState("t")).doesNotContain(WAITS);
        }
    }

    @Test
    void aRepairDoesNotTakeBackARowWhoseCommitWaits() throws Exception {
        try (MySqlPipeline pipeline = new MySqlPipeline(folder, withoutGtids)) {
            pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
            pipeline.assertCopied();
            try (AutoCloseable unused = holdCommit(pipeline, "INSERT INTO t VALUES (2)")) {
                pipeline.catchUp(pipeline.allTables());
                pipeline.startComparing(VerificationState.Action.REPAIR);
                Iterator<Integer> steps = IntStream.range(0, 5).iterator();
                pipeline.runUntil(() -> steps.next() == 4);
            }
            assertThat(pipeline.awaitResult("t").outcome()).isEqualTo(VerificationResult.Outcome.EQUAL);
            pipeline.assertCopied();
        }
    }

    /** The server counts a session with an anonymous GTID as a commit under way, so here it is never without one. */
    @Test
    void aServerThatIsAlwaysCommittingShowsAllThatWasLoggedBeforeTheWait() throws Exception {
        try (MySqlPipeline pipeline = new MySqlPipeline(folder, withoutGtids);
                Source source = pipeline.source();
                Session reader = withoutGtids.admin();
                Session ongoing = withoutGtids.admin();
                AutoCloseable unused = SharedMySql.setting(withoutGtids, "binlog_group_commit_sync_delay", "20000")) {
            TableId table = pipeline.table("t");
            pipeline.execute("CREATE TABLE t (id SERIAL); FLUSH BINARY LOGS");
            ongoing.execute("SET gtid_next = 'ANONYMOUS'");
            List<Traffic> busy = IntStream.range(0, 4)
                    .mapToObj(seed -> withoutGtids.traffic(
                            seed,
                            Duration.ofMillis(7L * seed),
                            (session, random) -> session.execute("INSERT INTO " + table + " VALUES ()")))
                    .toList();
            try {
                for (int number = 0; number < 10; number++) {
                    long logged = reader
                            .query(
                                    "SHOW BINLOG EVENTS IN ?",
                                    row -> row.getString("Event_type"),
                                    LogStatus.read(reader).file())
                            .stream()
                            .filter("Write_rows"::equals)
                            .count();
                    Set<ScanId> snapshot = Set.of(new ScanId.Snapshot(new Generation(table, 0, number)));
                    await().pollDelay(Duration.ZERO)
                            .until(() -> source.barrier()
                                    .orElseThrow()
                                    .awaitVisible(snapshot)
                                    .isEmpty());
                    assertThat(reader.queryLong("SELECT COUNT(*) FROM " + table))
                            .isGreaterThanOrEqualTo(logged);
                }
            } finally {
                busy.forEach(Traffic::close);
            }
        }
    }

    /** Returns once the commit is logged. Closing the result lets it end. */
    private AutoCloseable holdCommit(MySqlPipeline pipeline, String commit) throws Exception {
        LocalMySql server = pipeline.mysql;
        String end = server.logEnd();
        server.execute("SET GLOBAL rpl_semi_sync_master_timeout = 40000, GLOBAL rpl_semi_sync_master_enabled = ON");
        Future<?> writer = writers.submit(() -> {
            pipeline.execute(commit);
            return null;
        });
        await().until(() -> !server.logEnd().equals(end));
        return () -> {
            boolean held = !writer.isDone();
            server.execute("SET GLOBAL rpl_semi_sync_master_enabled = OFF");
            writer.get();
            assertThat(held).isTrue();
        };
    }
}
