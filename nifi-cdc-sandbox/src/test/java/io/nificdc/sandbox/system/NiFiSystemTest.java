package io.nificdc.sandbox.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.connectors.duckdb.DuckDbAccess;
import io.nificdc.connectors.mysql.MySqlSource;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableId;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.Phase;
import io.nificdc.sandbox.SharedMySql;
import io.nificdc.sandbox.flow.FlowDescription;
import io.nificdc.sandbox.mysql.Comparison;
import io.nificdc.sandbox.mysql.LocalMySql;
import io.nificdc.sandbox.mysql.Traffic;
import io.nificdc.sandbox.nifi.DeployedFlow;
import io.nificdc.sandbox.nifi.LocalNiFi;
import io.nificdc.sandbox.nifi.NiFiApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.awaitility.core.ConditionFactory;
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
class NiFiSystemTest {
    private static final LocalMySql MYSQL = SharedMySql.SERVER;

    private Path home;
    private Path copy;
    private Bank bank;
    private LocalNiFi nifi;
    private NiFiApi api;
    private DeployedFlow flow;

    @BeforeAll
    void importTheFlow() throws Exception {
        Path folder = Files.createTempDirectory(Path.of("target"), "system").toAbsolutePath();
        home = folder.resolve("nifi");
        copy = folder.resolve("copy.duckdb");
        bank = new Bank();
        startNiFi();
        flow.setParameters(Map.of(
                "MySQL Connection URL",
                MYSQL.url(),
                "MySQL Username",
                LocalMySql.USER,
                "MySQL Password",
                MYSQL.password(),
                "DuckDB File",
                copy.toString(),
                "Included Table Names",
                bank.named("$.checking, $.savings, $.missing"),
                "Snapshot Chunk Rows",
                "600"));
    }

    @AfterAll
    void stopNiFi() {
        nifi.kill();
    }

    @Test
    @Order(1)
    void verifyNamesWhatIsWrong() throws Exception {
        try (AutoCloseable ignored = SharedMySql.setting("binlog_row_metadata", "MINIMAL")) {
            assertThat(faultsFromVerify("controller-services", flow.service("MySQL Source")))
                    .containsExactly("It is 'MINIMAL'. Run: SET PERSIST binlog_row_metadata = 'FULL'");
        }
        assertThat(faultsFromVerify("controller-services", flow.service("DuckDB Destination")))
                .isEmpty();
        flow.enableServices();

        assertThat(faultsFromVerify("processors", flow.processor("Read MySQL CDC Stream")))
                .isEmpty();
        assertThat(faultsFromVerify("processors", flow.processor("Merge Journal")))
                .isEmpty();
        assertThat(faultsFromVerify("processors", flow.processor("Set Tables for Replication")))
                .singleElement()
                .asString()
                .startsWith(bank.named("$.missing does not exist"));
    }

    @Test
    @Order(2)
    void theCopyEndsUpEqualAfterKillsEmptiedQueuesAndALostRepository() throws Exception {
        flow.setParameters(Map.of("Included Table Names", bank.named("$.checking, $.savings")));
        List<Long> totals;
        try (Auditor auditor = new Auditor(bank, copy);
                Traffic one = bank.transfers(1);
                Traffic other = bank.transfers(2)) {
            totals = auditor.totals;
            flow.start();
            eventually().until(() -> snapshotRows() > 0);
            emptyTheQueueOf(FlowDescription.FETCH_ROWS);
            emptyTheQueueOf(FlowDescription.LOAD_ROWS);
            holdBack(FlowDescription.LOAD_ROWS);
            long rowsBeforeKill = snapshotRows();
            assertThat(rowsBeforeKill).as("the kill comes during the snapshot").isBetween(1L, (long) Bank.ACCOUNTS);

            nifi.kill();
            startNiFi();
            assertThat(snapshotRows()).as("the snapshot goes on").isGreaterThanOrEqualTo(rowsBeforeKill);
            flow.start();
            awaitMerges(totals);
            emptyTheQueueOf(FlowDescription.WRITE_JOURNAL);
            awaitMerges(totals);

            nifi.kill();
            startNiFi();
            awaitMerges(totals);

            holdBack(FlowDescription.WRITE_JOURNAL);
            nifi.kill();
            FileUtils.deleteDirectory(home.resolve("flowfile_repository").toFile());
            FileUtils.deleteDirectory(home.resolve("content_repository").toFile());
            startNiFi();
            flow.start();
            awaitMerges(totals);
            System.out.println(
                    one.transactions() + other.transactions() + " transfers, " + totals.size() + " states read");
        }

        assertCopyIsEqual();
        assertThat(totals).containsOnly(Bank.TOTAL);
        assertThat(flow.state().orElseThrow().tables().values())
                .as("no second snapshot")
                .allMatch(table -> table.generation().number() == 1);
    }

    @Test
    @Order(3)
    void viewStateTheLogAndProvenanceTellWhatHappened() throws Exception {
        assertThat(flow.viewState(FlowDescription.MYSQL_TO_DUCKDB.reader()))
                .containsEntry("binlog.position.dml", MYSQL.logEnd());
        assertThat(Instant.parse(flow.viewState(FlowDescription.MERGE_JOURNAL).get("merged.source.time")))
                .isBetween(Instant.now().minusSeconds(600), Instant.now());
        String log = Files.readString(nifi.log());
        assertThat(log)
                .contains(
                        bank.named(
                                "Replication state for table $.savings changed from SNAPSHOT_REPLICATION to INCREMENTAL_REPLICATION"))
                .doesNotContain(MYSQL.password(), "Unexpected trouble");
        assertThat(flow.tableStates().toString()).doesNotContain(MYSQL.password());

        assertThat(provenance("Read MySQL CDC Stream", "RECEIVE").toString())
                .contains("mysql://127.0.0.1", "application/avro-binary");
        assertThat(provenance("Write Journal", "SEND").toString()).contains("duckdb:" + copy);
    }

    @Test
    @Order(6)
    void eachMergeEmitsAFlowFileThatUsersCanConnectTo() throws Exception {
        flow.stop();
        JsonNode merger = flow.processor("Merge Journal");
        String group = merger.at("/component/parentGroupId").asText();
        JsonNode funnel = api.send(
                "POST",
                "process-groups/" + group + "/funnels",
                Map.of("revision", Map.of("version", 0), "component", Map.of()));
        String queue = "flowfile-queues/"
                + DeployedFlow.id(api.send(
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
        flow.start();
        MYSQL.execute(bank.named("INSERT INTO $.later VALUES (1), (2)"));
        eventually().until(() -> flow.isCurrent(bank.tables, MYSQL.logEnd()));

        String listing = queue + "/listing-requests/"
                + api.send("POST", queue + "/listing-requests", null)
                        .at("/listingRequest/id")
                        .asText();
        eventually().until(() -> api.get(listing).at("/listingRequest/finished").asBoolean());
        assertThat(api.get(listing).findValuesAsText("uuid")).singleElement().satisfies(uuid -> {
            JsonNode merge = api.get(queue + "/flowfiles/" + uuid + "/content");
            assertThat(merge.path("position").asText()).isEqualTo(MYSQL.logEnd());
            assertThat(merge.path("tables").toString())
                    .isEqualTo(
                            bank.named(
                                    "[{\"schema\":\"$\",\"table\":\"later\",\"snapshot\":false,\"changedKeys\":2,\"rows\":2}]"));
        });
    }

    @Test
    @Order(4)
    void itWaitsWhileAnotherProcessHoldsTheFileAndLetsGoWhenIdle() throws Exception {
        try (Connection holder = DuckDbAccess.borrow(copy, false, Duration.ofMinutes(1))) {
            MYSQL.execute(bank.named("UPDATE $.savings SET memo = 'while held' LIMIT 10"));
            eventually()
                    .until(() -> flow.bulletinsAfter(-1).stream()
                            .anyMatch(bulletin -> bulletin.message().contains("another process holds the file")));
            assertThat(holder.isClosed()).isFalse();
        }
        eventually().until(() -> flow.isCurrent(bank.tables, MYSQL.logEnd()));

        eventually().ignoreException(SQLException.class).until(() -> {
            try (Connection withoutAsking = DriverManager.getConnection("jdbc:duckdb:" + copy)) {
                return withoutAsking.isValid(1);
            }
        });
        assertCopyIsEqual();
    }

    @Test
    @Order(5)
    void theListCanChangeWhileItRuns() throws Exception {
        flow.setParameters(Map.of("Included Table Names", bank.named("$.checking")));
        eventually().until(() -> !flow.tableStates().containsKey(bank.named("$.savings")));
        MYSQL.execute(bank.named(
                "DELETE FROM $.savings LIMIT 100; ALTER TABLE $.checking ADD opened DATE DEFAULT '2020-02-29'"));
        flow.setParameters(Map.of("Included Table Regex", bank.named("$\\..*"), "Snapshot Chunk Rows", "100000"));
        MYSQL.execute(bank.named("CREATE TABLE $.later (id INT PRIMARY KEY)"));

        eventually().until(() -> flow.isCurrent(List.of(new TableId(bank.database, "later")), MYSQL.logEnd()));
        assertCopyIsEqual();
    }

    private void startNiFi() throws IOException {
        nifi = new LocalNiFi(home, 0, LocalNiFi.OnStart.RESUME);
        api = nifi.api();
        flow = DeployedFlow.deploy(api, FlowDescription.MYSQL_TO_DUCKDB);
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(200));
    }

    private void assertCopyIsEqual() throws Exception {
        eventually().until(() -> flow.isCurrent(bank.tables, MYSQL.logEnd()));
        assertThat(Comparison.of(MYSQL, copy, bank.tables))
                .allSatisfy(table -> assertThat(table.differences()).isEmpty());
    }

    private long snapshotRows() throws IOException {
        return flow.state().stream()
                .flatMap(state -> state.tablesIn(Phase.SNAPSHOT_REPLICATION).stream())
                .mapToLong(table -> table.snapshot().rows())
                .sum();
    }

    /** Waits until all that has been written so far is merged, and the auditor has looked at several states since. */
    private void awaitMerges(List<Long> totals) {
        try (Source source = new MySqlSource(MYSQL.login())) {
            Position written = source.now();
            eventually()
                    .until(() -> flow.state()
                            .filter(state -> state.tablesIn(Phase.INCREMENTAL_REPLICATION)
                                                    .size()
                                            == 2
                                    && !written.isAfter(state.merged()))
                            .isPresent());
        }
        int read = totals.size();
        eventually().until(() -> totals.size() > read + 4);
    }

    /** Stops a processor until FlowFiles wait for it, and returns the path of that queue. */
    private String holdBack(FlowDescription.Step step) {
        setRunStatus(step, "STOPPED");
        eventually()
                .until(() -> flow.processor(step.name())
                                .at("/status/aggregateSnapshot/activeThreadCount")
                                .asInt()
                        == 0);
        JsonNode processor = flow.processor(step.name());
        String connection = api.get("process-groups/"
                        + processor.at("/component/parentGroupId").asText() + "/connections")
                .path("connections")
                .valueStream()
                .filter(candidate -> candidate.path("destinationId").asText().equals(DeployedFlow.id(processor)))
                .map(DeployedFlow::id)
                .findAny()
                .orElseThrow();
        eventually()
                .until(() -> api.get("connections/" + connection)
                                .at("/status/aggregateSnapshot/flowFilesQueued")
                                .asInt()
                        > 1);
        return "flowfile-queues/" + connection;
    }

    private void emptyTheQueueOf(FlowDescription.Step step) {
        String requests = holdBack(step) + "/drop-requests";
        String request = requests + "/"
                + api.send("POST", requests, null).at("/dropRequest/id").asText();
        eventually().until(() -> api.get(request).at("/dropRequest/finished").asBoolean());
        assertThat(api.send("DELETE", request, null)
                        .at("/dropRequest/droppedCount")
                        .asInt())
                .isPositive();
        setRunStatus(step, "RUNNING");
    }

    private void setRunStatus(FlowDescription.Step step, String state) {
        JsonNode processor = flow.processor(step.name());
        api.send(
                "PUT",
                "processors/" + DeployedFlow.id(processor) + "/run-status",
                Map.of("revision", processor.get("revision"), "state", state));
    }

    private JsonNode provenance(String processor, String eventType) {
        Map<String, Object> terms = Map.of(
                "ProcessorID",
                Map.of("value", DeployedFlow.id(flow.processor(processor))),
                "EventType",
                Map.of("value", eventType));
        String query = "provenance/"
                + api.send(
                                "POST",
                                "provenance",
                                Map.of("provenance", Map.of("request", Map.of("searchTerms", terms, "maxResults", 1))))
                        .at("/provenance/id")
                        .asText();
        eventually().until(() -> api.get(query).at("/provenance/finished").asBoolean());
        return api.get(query).requiredAt("/provenance/results/provenanceEvents/0");
    }

    private List<String> faultsFromVerify(String kind, JsonNode component) {
        String id = DeployedFlow.id(component);
        JsonNode results = api.complete(
                        kind + "/" + id + "/config/verification-requests",
                        Map.of("request", Map.of("componentId", id, "properties", Map.of(), "attributes", Map.of())))
                .get("results");
        assertThat(results).hasSizeGreaterThan(1);
        return results.valueStream()
                .filter(result -> !result.path("outcome").asText().equals("SUCCESSFUL"))
                .map(result -> result.path("explanation").asText())
                .toList();
    }
}
