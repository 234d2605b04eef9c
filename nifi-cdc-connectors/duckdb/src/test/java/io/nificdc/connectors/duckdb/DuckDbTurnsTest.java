package io.nificdc.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the connector and a command take turns with the DuckDB file. */
@Tag("integration")
@Tag("essential")
class DuckDbTurnsTest {
    private static final long MEMORY = 128 * ValueLimit.MEGABYTE;
    private static final String TABLE = new DuckDbDialect().table(new TableId("main", "t"));

    @TempDir
    Path folder;

    /** A connector that is never idle. It has a process of its own, because file locks are per process. */
    static final class BusyConnector {
        public static void main(String[] arguments) {
            ProcessHandle test = ProcessHandle.current().parent().orElseThrow();
            try (Warehouse warehouse = new DuckDbWarehouse(Path.of(arguments[0]), MEMORY)) {
                write(warehouse);
                System.out.println("started");
                while (test.isAlive()) {
                    write(warehouse);
                }
            }
        }

        private static void write(Warehouse warehouse) {
            try (Session session = warehouse.connect()) {
                session.execute("CREATE TABLE IF NOT EXISTS " + TABLE + " (i INT)");
                session.execute("INSERT INTO " + TABLE + " VALUES (1)");
            } catch (SQLException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    private static long rows(Path file) throws SQLException {
        try (Warehouse command = DuckDbWarehouse.borrowing(file, MEMORY);
                Session session = command.connect()) {
            return session.queryLong("SELECT count(*) FROM " + TABLE);
        }
    }

    @Test
    void aCommandGetsTheFileFromABusyConnectorAndGivesItBack() throws Exception {
        Path file = folder.resolve("copy.duckdb");
        Process connector = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        BusyConnector.class.getName(),
                        file.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader output = connector.inputReader()) {
            assertThat(output.readLine()).isEqualTo("started");

            try (Warehouse command = DuckDbWarehouse.borrowing(file, MEMORY)) {
                assertThat(command.check()).singleElement().matches(CheckResult::passed);
                assertThat(folder.resolve("copy.duckdb.wanted")).doesNotExist();
            }
            long before = rows(file);
            await().atMost(Duration.ofMinutes(1)).until(() -> rows(file) > before);
        } finally {
            connector.destroyForcibly().waitFor();
        }
    }

    @Test
    void aRequestForTheFileDoesNotStopANestedSession() throws Exception {
        Path file = folder.resolve("copy.duckdb");
        try (Warehouse warehouse = new DuckDbWarehouse(file, MEMORY);
                Session outer = warehouse.connect()) {
            long heldSince = System.nanoTime();
            outer.execute("CREATE TABLE " + TABLE + " (i INT)");
            await().until(() -> System.nanoTime() - heldSince > DuckDbFile.SHORTEST_TURN.toNanos());
            Path marker = Files.createFile(folder.resolve("copy.duckdb.wanted"));
            Files.setLastModifiedTime(marker, FileTime.from(Instant.now().plusSeconds(3600)));

            try (Session nested = warehouse.connect()) {
                assertThat(nested.queryLong("SELECT count(*) FROM " + TABLE)).isZero();
            }
        }
    }

    @Test
    void aCommandLeavesTheRequestOfAnotherProgram() throws Exception {
        Path marker = Files.createFile(folder.resolve("copy.duckdb.wanted"));

        try (Warehouse command = DuckDbWarehouse.borrowing(folder.resolve("copy.duckdb"), MEMORY)) {
            command.connect().close();
        }
        assertThat(marker).exists();
    }
}
