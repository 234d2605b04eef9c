package io.nificdc.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who can read the DuckDB file and what lies beside it. */
@Tag("integration")
class DuckDbFilesTest {
    private static final long MEMORY = 128 * ValueLimit.MEGABYTE;
    private static final String FIVE_MEGABYTES = "SELECT repeat(md5(i::TEXT), 32) FROM range(5000) AS r (i)";

    @TempDir
    Path folder;

    private Path file;
    private Path log;

    @BeforeEach
    void nameFiles() {
        file = folder.resolve("copy.duckdb");
        log = folder.resolve("copy.duckdb.wal");
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static void setMode(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    private static void execute(Warehouse warehouse, String statement) throws SQLException {
        try (Session session = warehouse.connect()) {
            session.execute(statement.replace("$t", warehouse.dialect().table(new TableId("main", "t"))));
        }
    }

    private void executeAndClose(String statement) throws SQLException {
        try (Warehouse warehouse = new DuckDbWarehouse(file, MEMORY)) {
            execute(warehouse, statement);
        }
    }

    private long rows() throws Exception {
        try (Session session = new Session(DuckDbAccess.borrow(file, /* readOnly= */ true, Duration.ZERO))) {
            return session.queryLong("SELECT count(*) FROM t");
        }
    }

    private static boolean isWaitingForCheckpoint(Thread thread) {
        return Stream.of(thread.getStackTrace())
                .map(StackTraceElement::getMethodName)
                .toList()
                .containsAll(List.of("checkpoint", "pause"));
    }

    private void noteModes(Set<String> seen) throws IOException {
        try (Stream<Path> paths = Files.list(folder)) {
            for (Path path : paths.toList()) {
                seen.add(path.getFileName() + " " + mode(path));
            }
        } catch (NoSuchFileException gone) {
            // A checkpoint has deleted the log since it was listed.
        }
    }

    @Test
    void nothingIsEverOpenToOthersWhileWritersMeetCheckpoints() throws Exception {
        Set<String> seen = new TreeSet<>();
        long longestLog = 0;
        try (Warehouse warehouse = new DuckDbWarehouse(file, MEMORY);
                ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<Boolean>> writers = Stream.of(1, 2)
                    .map(unused -> threads.submit(() -> {
                        synchronized (this) {
                            execute(warehouse, "CREATE TABLE IF NOT EXISTS $t (v TEXT)");
                        }
                        for (int i = 0; i < 12; i++) {
                            execute(warehouse, "INSERT INTO $t " + FIVE_MEGABYTES);
                        }
                        return true;
                    }))
                    .toList();
            while (!writers.stream().allMatch(Future::isDone)) {
                noteModes(seen);
                longestLog = Math.max(longestLog, log.toFile().length());
            }
            for (Future<Boolean> writer : writers) {
                writer.get();
            }
        }

        assertThat(seen)
                .containsExactly("copy.duckdb rw-------", "copy.duckdb.tmp rwx------", "copy.duckdb.wal rw-------");
        assertThat(longestLog).isBetween(MEMORY / 8, MEMORY * 3 / 4);
        assertThat(rows()).isEqualTo(2 * 12 * 5000);
        assertThat(log).doesNotExist();
    }

    @Test
    void anOverdueCheckpointIsTriedAgainAndLetsNestedSessionsPass() throws Exception {
        try (Warehouse warehouse = new DuckDbWarehouse(file, MEMORY);
                ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<?> checkpointed;
            try (Session unusedLongSession = warehouse.connect()) {
                execute(warehouse, "CREATE TABLE $t (v TEXT)");
                while (log.toFile().length() < MEMORY / 4) {
                    execute(warehouse, "INSERT INTO $t " + FIVE_MEGABYTES);
                }
                // This one gives up on the checkpoint, and is let in.
                threads.submit(() -> {
                            execute(warehouse, "SELECT 1");
                            return true;
                        })
                        .get();

                AtomicReference<Thread> other = new AtomicReference<>(Thread.currentThread());
                checkpointed = threads.submit(() -> {
                    other.set(Thread.currentThread());
                    while (log.toFile().length() > 0) {
                        execute(warehouse, "SELECT 1");
                    }
                    return true;
                });
                await().until(() -> isWaitingForCheckpoint(other.get()));
                execute(warehouse, "INSERT INTO $t VALUES ('nested')");
                assertThat(isWaitingForCheckpoint(other.get())).isTrue();
            }
            checkpointed.get();
            assertThat(log).isEmptyFile();
        }
    }

    @Test
    void aTemporaryFolderThatCannotBeWrittenFailsTheCheckUntilItIsMovedAway() throws Exception {
        Path temporary = Files.createFile(folder.resolve("copy.duckdb.tmp"));
        try (Warehouse warehouse = new DuckDbWarehouse(file, MEMORY)) {
            assertThat(warehouse.check()).singleElement().satisfies(check -> {
                assertThat(check.passed()).isFalse();
                assertThat(check.explanation()).contains("copy.duckdb.tmp", "Move it away");
            });
            Files.move(temporary, folder.resolve("other"));
            assertThat(warehouse.check().getFirst().passed()).isTrue();
            execute(warehouse, "CREATE TABLE $t (i INT)");
        }
    }

    @Test
    void whatDoesNotFitInMemoryGoesToThePrivateFolder() throws Exception {
        Path temporary = folder.resolve("copy.duckdb.tmp");
        try (Warehouse warehouse = new DuckDbWarehouse(file, 32 * ValueLimit.MEGABYTE);
                Session session = warehouse.connect()) {
            session.execute("CREATE TEMP TABLE large AS SELECT md5(i::TEXT) FROM range(1000000) AS r (i)");
            assertThat(temporary).isNotEmptyDirectory();
        }
        assertThat(temporary).isEmptyDirectory();
        assertThat(mode(temporary)).isEqualTo("rwx------");
        assertThat(log).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"rw-r--r--, rw-------", "rw-rw-r--, rw-------", "rw-r-----, rw-r-----", "rw-rw----, rw-rw----"})
    void aFileFromBeforeIsTakenFromEverybodyButNotFromItsGroup(String before, String after) throws Exception {
        try (Session crashing = new Session(DriverManager.getConnection("jdbc:duckdb:" + file))) {
            crashing.execute("PRAGMA disable_checkpoint_on_shutdown; CREATE TABLE t AS SELECT 1");
        }
        setMode(file, before);
        setMode(log, before);
        Path temporary = Files.createDirectory(folder.resolve("copy.duckdb.tmp"));
        setMode(temporary, "rwxr-xr-x");

        try (Warehouse warehouse = new DuckDbWarehouse(file, MEMORY)) {
            execute(warehouse, "INSERT INTO $t VALUES (2)");
            assertThat(List.of(mode(file), mode(log), mode(temporary)))
                    .containsExactly(after, "rw-------", "rwx------");
        }
        assertThat(rows()).isEqualTo(2);
    }

    @Test
    void aModeThatTheUserChoosesAfterwardsStays() throws Exception {
        executeAndClose("CREATE TABLE $t (i INT)");
        setMode(file, "rw-r--r--");
        executeAndClose("INSERT INTO $t VALUES (1)");
        assertThat(mode(file)).isEqualTo("rw-r--r--");
    }

    @Test
    void aFileThatWasDeletedWithoutItsLogBeginsAfreshAndPrivate() throws Exception {
        try (Session crashing = new Session(DriverManager.getConnection("jdbc:duckdb:" + file))) {
            crashing.execute("PRAGMA disable_checkpoint_on_shutdown; CREATE TABLE t AS SELECT 1");
        }
        Files.delete(file);
        executeAndClose("CREATE TABLE $t (i INT)");
        assertThat(mode(file)).isEqualTo("rw-------");
        assertThat(rows()).isZero();
    }

    @Test
    void aQueryThatWritesHasAPrivateLogToo() throws Exception {
        executeAndClose("CREATE TABLE $t (i INT)");
        DuckDbAccess.borrow(file, /* readOnly= */ false, Duration.ZERO).close();
        assertThat(log).doesNotExist();
        try (Session session = new Session(DuckDbAccess.borrow(file, /* readOnly= */ false, Duration.ZERO))) {
            session.execute("INSERT INTO t VALUES (1)");
            assertThat(log).isNotEmptyFile();
            assertThat(mode(log)).isEqualTo("rw-------");
        }
    }
}
