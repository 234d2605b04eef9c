package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.duckdb.DuckDbAccess;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.Bank;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.source.Traffic;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The NAR and the flow definition in a real NiFi. The tests are the chapters of one connector's life. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MySqlSystemTest {
    private static final LocalMySql MYSQL = SharedMySql.SERVER;

    private Path copy;
    private Bank bank;
    private Canvas canvas;

    @BeforeAll
    void importTheFlow() throws Exception {
        Path folder = Files.createTempDirectory(Path.of("target"), "system").toAbsolutePath();
        copy = folder.resolve("copy.duckdb");
        bank = SharedMySql.newBank();
        canvas = new Canvas(folder, new DuckDbCopy(copy));
        canvas.flow.setParameters(Map.of("Included Table Names", bank.named("$.checking, $.savings, $.missing")));
    }

    @AfterAll
    void stopNiFi() {
        canvas.close();
    }

    @Test
    @Order(1)
    void verifyNamesWhatIsWrong() throws Exception {
        try (AutoCloseable ignored = SharedMySql.setting("binlog_row_metadata", "MINIMAL")) {
            assertThat(canvas.faultsFromVerify("controller-services", canvas.flow.service("MySQL Source")))
                    .containsExactly("It is 'MINIMAL'. Run: SET PERSIST binlog_row_metadata = 'FULL'");
        }
        assertThat(canvas.faultsFromVerify("controller-services", canvas.flow.service("DuckDB Destination")))
                .isEmpty();
        canvas.flow.enableServices();

        assertThat(canvas.faultsFromVerify("processors", canvas.flow.processor("Read MySQL CDC Stream")))
                .isEmpty();
        assertThat(canvas.faultsFromVerify("processors", canvas.flow.processor("Merge Journal")))
                .isEmpty();
        assertThat(canvas.faultsFromVerify("processors", canvas.flow.processor("Set Tables for Replication")))
                .singleElement()
                .asString()
                .startsWith(bank.named("$.missing does not exist"));
    }

    @Test
    @Order(2)
    void theCopyEndsUpEqualAfterKillsEmptiedQueuesAndALostRepository() throws Exception {

        new Crashes(canvas, bank).survive();
    }

    @Test
    @Order(3)
    void viewStateTheLogAndProvenanceTellWhatHappened() throws Exception {
        assertThat(canvas.flow.viewState(FlowDescription.MYSQL_TO_DUCKDB.reader()))
                .containsEntry("binlog.position.dml", MYSQL.logEnd());
        assertThat(Instant.parse(
                        canvas.flow.viewState(FlowDescription.MERGE_JOURNAL).get("merged.source.time")))
                .isBetween(Instant.now().minusSeconds(600), Instant.now());
        String log = Files.readString(canvas.nifi.log());
        assertThat(log)
                .contains(
                        bank.named(
                                "Replication state for table $.savings changed from SNAPSHOT_REPLICATION to INCREMENTAL_REPLICATION"))
                .doesNotContain(MYSQL.password(), "Unexpected error");
        assertThat(canvas.flow.tableStates().toString()).doesNotContain(MYSQL.password());

        assertThat(provenance("Read MySQL CDC Stream", "RECEIVE").toString())
                .contains("mysql://127.0.0.1", "application/avro-binary");
        assertThat(provenance("Write Journal", "SEND").toString()).contains("duckdb:" + copy);
    }

    @Test
    @Order(6)
    void eachMergeEmitsAFlowFileThatUsersCanConnectTo() throws Exception {
        canvas.flow.stop();
        JsonNode merger = canvas.flow.processor("Merge Journal");
        String group = merger.at("/component/parentGroupId").asText();
        JsonNode funnel = canvas.api.send(
                "POST",
                "process-groups/" + group + "/funnels",
                Map.of("revision", Map.of("version", 0), "component", Map.of()));
        String queue = "flowfile-queues/"
                + DeployedFlow.id(canvas.api.send(
                        "POST",
                        "process-groups/" + group + "/connections",
                        Map.of(
                                "revision",
                                Map.of("version", 0),
                                "component",
                                Map.of(
                                        "source",
                                                Map.of(
                                                        "id",
                                                        DeployedFlow.id(merger),
                                                        "groupId",
                                                        group,
                                                        "type",
                                                        "PROCESSOR"),
                                        "destination",
                                                Map.of(
                                                        "id",
                                                        DeployedFlow.id(funnel),
                                                        "groupId",
                                                        group,
                                                        "type",
                                                        "FUNNEL"),
                                        "selectedRelationships", List.of("success")))));
        canvas.flow.start();
        MYSQL.execute(bank.named("INSERT INTO $.later VALUES (1), (2)"));
        eventually().until(() -> canvas.flow.isCurrent(bank.tables, MYSQL.logEnd()));

        String listing = queue + "/listing-requests/"
                + canvas.api
                        .send("POST", queue + "/listing-requests", null)
                        .at("/listingRequest/id")
                        .asText();
        eventually()
                .until(() ->
                        canvas.api.get(listing).at("/listingRequest/finished").asBoolean());
        assertThat(canvas.api.get(listing).findValuesAsText("uuid"))
                .singleElement()
                .satisfies(uuid -> {
                    JsonNode merge = canvas.api.get(queue + "/flowfiles/" + uuid + "/content");
                    assertThat(merge.path("position").asText()).isEqualTo(MYSQL.logEnd());
                    assertThat(merge.path("tables").toString())
                            .isEqualTo(
                                    bank.named(
                                            "[{\"schema\":\"$\",\"table\":\"later\",\"snapshot\":false,\"changedKeys\":2,\"rows\":2}]"));
                });
    }

    @Test
    @Order(7)
    void migrationsUnderTrafficAreFollowedUnderTheRulesThatTheParametersSet() throws Exception {
        String database = SharedMySql.newDatabase();
        MYSQL.execute("USE " + database
                + "; CREATE TABLE people (id INT AUTO_INCREMENT PRIMARY KEY, a INT, b INT); CREATE TABLE visits (n INT); CREATE TABLE logins (id INT PRIMARY KEY, secret TEXT);"
                + "INSERT INTO logins VALUES (1, 's3cr3t'), (2, 's3cr3t')");
        canvas.flow.setParameters(Map.of(
                "Included Table Names",
                "",
                "Included Table Regex",
                database + "\\..*",
                "Delete Strategy",
                "hard",
                "Column Filter JSON",
                "{schemaPattern: '.*', table: 'logins', excluded: ['secret'],}"));
        List<TableId> tables = Stream.of("people", "visits", "logins")
                .map(name -> new TableId(database, name))
                .toList();
        try (Traffic traffic = MYSQL.traffic(1, Duration.ofMillis(5), (session, random) -> {
            session.execute("INSERT INTO " + tables.get(0) + " (a, b) VALUES (?, -1)", random.nextInt());
            session.execute("INSERT INTO " + tables.get(1) + " (n) VALUES (1), (2)");
            session.execute("DELETE FROM " + tables.get(1) + " LIMIT 1");
        })) {
            eventually()
                    .until(() -> tables.stream()
                            .allMatch(table -> canvas.flow
                                    .tableStates()
                                    .getOrDefault(table.toString(), "")
                                    .startsWith("INCREMENTAL")));
            for (int round = 0; round < 5; round++) {
                long before = traffic.transactions();
                MYSQL.execute("USE " + database
                        + "; ALTER TABLE people RENAME COLUMN a TO b, RENAME COLUMN b TO a, ADD c" + round
                        + " INT DEFAULT 7; TRUNCATE visits; ALTER TABLE visits ADD c" + round + " CHAR DEFAULT 'x'");
                eventually().until(() -> traffic.transactions() > before + 20);
            }
            MYSQL.execute("USE " + database
                    + "; ALTER TABLE logins RENAME COLUMN secret TO token; DELETE FROM logins WHERE id = 1");
        }
        canvas.assertCopyIsEqual(tables.subList(0, 2));
        assertThat(canvas.flow.tableStates().toString())
                .doesNotContain("read again")
                .contains("column token is held back");
        try (Session session = canvas.copy.open()) {
            assertThat(session.query(
                            "SELECT * FROM " + tables.get(2),
                            row -> row.getInt(1) + " of " + row.getMetaData().getColumnCount() + " columns"))
                    .containsExactly("2 of 4 columns");
        }
    }

    @Test
    @Order(4)
    void itWaitsWhileAnotherProcessHoldsTheFileAndLetsGoWhenIdle() throws Exception {
        try (Connection holder = DuckDbAccess.borrow(copy, false, Duration.ofMinutes(1))) {
            MYSQL.execute(bank.named("UPDATE $.savings SET memo = 'while held' LIMIT 10"));
            eventually()
                    .until(() -> canvas.flow.bulletinsAfter(-1).stream()
                            .anyMatch(bulletin -> bulletin.message().contains("another process holds the file")));
            assertThat(holder.isClosed()).isFalse();
        }
        eventually().until(() -> canvas.flow.isCurrent(bank.tables, MYSQL.logEnd()));

        eventually().ignoreException(SQLException.class).until(() -> {
            try (Connection withoutAsking = DriverManager.getConnection("jdbc:duckdb:" + copy)) {
                return withoutAsking.isValid(1);
            }
        });
        canvas.assertCopyIsEqual(bank.tables);
    }

    @Test
    @Order(5)
    void theListCanChangeWhileItRuns() throws Exception {
        canvas.flow.setParameters(Map.of("Included Table Names", bank.named("$.checking")));
        eventually().until(() -> !canvas.flow.tableStates().containsKey(bank.named("$.savings")));
        MYSQL.execute(bank.named(
                "DELETE FROM $.savings LIMIT 100; ALTER TABLE $.checking ADD opened DATE DEFAULT '2020-02-29'"));
        canvas.flow.setParameters(
                Map.of("Included Table Regex", bank.named("$\\..*"), "Snapshot Chunk Rows", "100000"));
        MYSQL.execute(bank.named("CREATE TABLE $.later (id INT PRIMARY KEY)"));

        eventually().until(() -> canvas.flow.isCurrent(List.of(new TableId(bank.database, "later")), MYSQL.logEnd()));
        canvas.assertCopyIsEqual(bank.tables);
    }

    private JsonNode provenance(String processor, String eventType) {
        Map<String, Object> terms = Map.of(
                "ProcessorID",
                Map.of("value", DeployedFlow.id(canvas.flow.processor(processor))),
                "EventType",
                Map.of("value", eventType));
        String query = "provenance/"
                + canvas.api
                        .send(
                                "POST",
                                "provenance",
                                Map.of("provenance", Map.of("request", Map.of("searchTerms", terms, "maxResults", 1))))
                        .at("/provenance/id")
                        .asText();
        eventually()
                .until(() -> canvas.api.get(query).at("/provenance/finished").asBoolean());
        return canvas.api.get(query).requiredAt("/provenance/results/provenanceEvents/0");
    }
}
