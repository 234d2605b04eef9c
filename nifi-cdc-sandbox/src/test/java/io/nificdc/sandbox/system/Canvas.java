package io.nificdc.sandbox.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.connectors.mysql.MySqlSource;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableId;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.Phase;
import io.nificdc.sandbox.SharedMySql;
import io.nificdc.sandbox.copy.Copy;
import io.nificdc.sandbox.flow.FlowDescription;
import io.nificdc.sandbox.mysql.Comparison;
import io.nificdc.sandbox.mysql.LocalMySql;
import io.nificdc.sandbox.nifi.DeployedFlow;
import io.nificdc.sandbox.nifi.LocalNiFi;
import io.nificdc.sandbox.nifi.NiFiApi;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/** A real NiFi with a flow from the shared MySQL into a destination, and what an operator does to it. */
final class Canvas implements AutoCloseable {
    private static final LocalMySql MYSQL = SharedMySql.SERVER;

    final Path home;
    final Copy copy;
    private final Path definition;
    LocalNiFi nifi;
    NiFiApi api;
    DeployedFlow flow;

    Canvas(Path folder, Copy copy) throws IOException {
        this(
                new LocalNiFi(folder.resolve("nifi"), 0, LocalNiFi.OnStart.RESUME),
                copy,
                copy.flow().file());
    }

    Canvas(LocalNiFi nifi, Copy copy, Path definition) throws IOException {
        this.home = nifi.folder();
        this.copy = copy;
        this.definition = definition;
        open(nifi);
        Map<String, String> parameters = new HashMap<>(copy.parameters());
        parameters.putAll(Map.of(
                "MySQL Connection URL",
                MYSQL.url(),
                "MySQL Username",
                LocalMySql.USER,
                "MySQL Password",
                MYSQL.password()));
        flow.setParameters(parameters);
    }

    void startNiFi() throws IOException {
        open(new LocalNiFi(home, 0, LocalNiFi.OnStart.RESUME));
    }

    /** Goes on in a NiFi that was started again, or on another node. */
    void open(LocalNiFi other) throws IOException {
        nifi = other;
        api = nifi.api();
        flow = DeployedFlow.deploy(api, definition);
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(200));
    }

    void assertCopyIsEqual(List<TableId> tables) throws Exception {
        eventually().until(() -> flow.isCurrent(tables, MYSQL.logEnd()));
        assertThat(Comparison.of(MYSQL, copy, tables))
                .allSatisfy(table -> assertThat(table.differences()).isEmpty());
    }

    /** Waits until all that has been written to the bank so far is merged, and the auditor has looked at several states since. */
    void awaitMerges(List<Long> totals) {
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
    String holdBack(FlowDescription.Step step) {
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

    void emptyTheQueueOf(FlowDescription.Step step) {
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

    List<String> faultsFromVerify(String kind, JsonNode component) {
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

    @Override
    public void close() {
        nifi.kill();
    }
}
