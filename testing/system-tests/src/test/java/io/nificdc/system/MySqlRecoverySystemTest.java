package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mysql.Binlogs;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Recovery and reinstalling as an operator does them, on a real canvas. The tests are the chapters of one story. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class MySqlRecoverySystemTest {
    private static final LocalMySql MYSQL = SharedMySql.SERVER;

    private Path folder;
    private Canvas canvas;
    private TableId table;

    @BeforeAll
    void replicateATable() throws Exception {
        folder = Files.createTempDirectory(Path.of("target"), "recovery").toAbsolutePath();
        table = new TableId(SharedMySql.newDatabase(), "t");
        execute(
                "CREATE TABLE $ (id INT PRIMARY KEY, a INT, b INT); INSERT INTO $ VALUES (1, 1, 2), (2, 1, 2), (3, 1, 2)");
        canvas = new Canvas(folder, new DuckDbCopy(folder.resolve("copy.duckdb")));
        canvas.flow.setParameters(Map.of("Included Table Names", table.toString()));
        canvas.flow.start();
        canvas.assertCopyIsEqual(List.of(table));
    }

    @AfterAll
    void stopNiFi() {
        canvas.close();
    }

    private void execute(String script) throws SQLException {
        MYSQL.execute(script.replace("$", table.toString()));
    }

    private Map<String, String> stream() {
        return canvas.flow.viewState(FlowDescription.MYSQL_TO_DUCKDB.reader());
    }

    private long logged(String text) throws IOException {
        return Files.readString(canvas.nifi.log())
                .lines()
                .filter(line -> line.contains(text))
                .count();
    }

    private long snapshots() throws IOException {
        return logged(table + " changed from NEW to SNAPSHOT_REPLICATION");
    }

    @Test
    @Order(1)
    void aPurgedLogIsShownAndOneParameterRecoversIt() throws Exception {
        eventually()
                .untilAsserted(() -> assertThat(stream())
                        .containsEntry("stream.state", "RUNNING")
                        .containsEntry("stream.caught.up", "true"));
        canvas.flow.stop();
        execute("DELETE FROM $ WHERE id = 1");
        Binlogs.purge(MYSQL);
        canvas.flow.start();
        eventually().untilAsserted(() -> assertThat(stream()).containsEntry("stream.state", "FAILED_PERMANENTLY"));
        assertThat(canvas.flow.bulletinsAfter(-1))
                .anyMatch(bulletin -> bulletin.message().matches(".*failed permanently.*purged.*Recovery Strategy.*"));

        canvas.flow.setParameters(Map.of("Recovery Strategy", " most recent position "));
        canvas.assertCopyIsEqual(List.of(table));
        assertThat(stream()).containsEntry("stream.state", "RUNNING").containsKey("stream.recovered.at");
        assertThat(snapshots()).isEqualTo(2);
    }

    @Test
    @Order(2)
    void aTableIsBackfilledAndTheLogReadAgainOnDemand() throws Exception {
        execute("SET sql_log_bin = 0; UPDATE $ SET a = 5");
        canvas.flow.setParameters(Map.of("Backfill Tables", table.toString()));
        eventually().until(() -> snapshots() == 3);
        canvas.assertCopyIsEqual(List.of(table));

        execute("UPDATE $ SET a = 6");
        canvas.assertCopyIsEqual(List.of(table));
        canvas.flow.setParameters(Map.of(
                "Backfill Tables",
                "",
                "Starting Binlog Position",
                "Earliest",
                "Re-read Tables in State",
                "Any active"));
        eventually()
                .untilAsserted(() -> assertThat(stream())
                        .containsEntry("binlog.position.rewind", MYSQL.logEnd())
                        .containsEntry("binlog.position.dml", MYSQL.logEnd()));
        canvas.assertCopyIsEqual(List.of(table));
        canvas.flow.setParameters(Map.of("Starting Binlog Position", "Latest", "Re-read Tables in State", "New"));
        assertThat(snapshots()).isEqualTo(3);
    }

    @Test
    @Order(3)
    void aSecondInstanceGoesOnFromTheFirstAndSoDoesOneWhoseStateIsCleared() throws Exception {
        canvas.flow.stop();
        disableServices();
        execute("TRUNCATE $; INSERT INTO $ VALUES (4, 1, 2); ALTER TABLE $ RENAME COLUMN a TO b, RENAME COLUMN b TO a");

        // Only the group's name differs, so NiFi gives it the same parameter contexts.
        ObjectNode definition = (ObjectNode)
                new ObjectMapper().readTree(canvas.description().file().toFile());
        definition.withObjectProperty("flowContents").put("name", "Reinstalled");
        canvas.flow =
                DeployedFlow.deploy(canvas.api, Files.writeString(folder.resolve("again.json"), definition.toString()));
        canvas.flow.setParameters(Map.of("Ingestion Type", "incremental", "Starting Binlog Position", "Earliest"));
        canvas.flow.start();
        canvas.assertCopyIsEqual(List.of(table));

        canvas.flow.stop();
        disableServices();
        canvas.api.send(
                "POST",
                "controller-services/" + DeployedFlow.id(canvas.flow.service("Table State Store"))
                        + "/state/clear-requests",
                null);
        assertThat(canvas.flow.state()).isEmpty();
        execute("INSERT INTO $ VALUES (5, 1, 2)");
        canvas.flow.start();
        canvas.assertCopyIsEqual(List.of(table));

        assertThat(snapshots()).isEqualTo(3);
        assertThat(logged("Unexpected error") + logged("belongs to another connector"))
                .isZero();
    }

    private void disableServices() {
        String group = canvas.flow.groupId();
        canvas.api.send(
                "PUT",
                "flow/process-groups/" + group + "/controller-services",
                Map.of("id", group, "state", "DISABLED"));
        eventually()
                .until(() -> canvas.flow
                        .service("Table State Store")
                        .at("/component/state")
                        .asText()
                        .equals("DISABLED"));
    }
}
