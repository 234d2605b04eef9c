package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mysql.Binlogs;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.ServerProcess;
import io.nificdc.testkit.source.SharedMySql;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped rules, in a real Prometheus that scrapes a real NiFi. An alert that waits out its delay counts as raised. */
@Tag("long")
class AlertsTest {
    private static final String MONITOR = "Monitor Replication";

    @TempDir
    Path folder;

    private int port;

    private ServerProcess prometheus(LocalNiFi nifi) throws Exception {
        port = ServerProcess.freePort();
        Files.writeString(
                folder.resolve("alerts.yml"),
                Files.readString(Checkout.HOME.resolve("monitoring/alerts.yml")).replace("> 900", "> 5"));
        Files.writeString(folder.resolve("prometheus.yml"), """
            global: {scrape_interval: 2s, evaluation_interval: 2s}
            rule_files: [alerts.yml]
            scrape_configs:
              - job_name: nifi
                metrics_path: /nifi-api/flow/metrics/prometheus
                static_configs: [{targets: ['127.0.0.1:%d']}]
            """.formatted(nifi.port()));
        return new ServerProcess(
                List.of(
                        Checkout.provide("prometheus").resolve("bin/prometheus").toString(),
                        "--web.listen-address=127.0.0.1:" + port),
                folder,
                folder.resolve("prometheus.log"));
    }

    private List<String> query(String expression, String pointer) throws IOException {
        try (InputStream answer = URI.create(
                        "http://127.0.0.1:" + port + "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .toURL()
                .openStream()) {
            return new ObjectMapper()
                    .readTree(answer)
                    .at("/data/result")
                    .valueStream()
                    .map(series -> series.at(pointer).asText())
                    .toList();
        }
    }

    private List<String> alerts() throws IOException {
        return query("ALERTS", "/metric/alertname");
    }

    private void awaitAlerts(String... names) {
        eventually().untilAsserted(() -> assertThat(alerts()).contains(names));
    }

    @Test
    void eachFaultRaisesItsAlertAndAHealthyConnectorNone() throws Exception {
        LocalMySql mysql = SharedMySql.withDisposableLog();
        TableId table = new TableId(SharedMySql.newDatabase(mysql), "t");
        mysql.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, v LONGTEXT); INSERT INTO " + table
                + " VALUES (1, ''), (2, '')");
        try (Canvas canvas = new Canvas(folder, mysql, new DuckDbCopy(folder.resolve("copy.duckdb")));
                ServerProcess prometheus = prometheus(canvas.nifi)) {
            eventually()
                    .failFast(() -> prometheus.requireAlive("Prometheus"))
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(alerts()).containsExactly("CdcStopped"));
            canvas.flow.setParameters(
                    Map.of("Included Table Names", table.toString(), "Oversized Value Limit", "1 MB"));
            // A monitor that starts before the other processors counts them as stopped once. The rules wait that out,
            // but this test does not.
            canvas.flow.enableAndValidate();
            setState(canvas, MONITOR, "DISABLED");
            canvas.flow.startProcessors();
            eventually().until(() -> canvas.flow.isCurrent(List.of(table), mysql.logEnd()));
            setState(canvas, MONITOR, "STOPPED");
            eventually().ignoreExceptions().untilAsserted(() -> setState(canvas, MONITOR, "RUNNING"));
            eventually().untilAsserted(() -> {
                assertThat(query("nifi_processor_counters{counter_name='Rows snapshotted: " + table + "'}", "/value/1"))
                        .containsExactly("2");
                assertThat(alerts()).isEmpty();
                assertThat(query("nifi_processor_counters{counter_name='Looks'}", "/metric/processor_id"))
                        .containsExactly(DeployedFlow.id(canvas.flow.processor(MONITOR)));
            });

            mysql.execute("SET sql_log_bin = 0; UPDATE " + table + " SET v = 'unlogged'; SET sql_log_bin = 1");
            canvas.flow.setParameters(Map.of("Verify Now", "Report"));
            awaitAlerts("CdcCopyDifferent");

            mysql.execute("SET sql_mode = ''; ALTER TABLE " + table + " ADD day DATE; UPDATE " + table
                    + " SET day = '0000-00-00'");
            awaitAlerts("CdcCopyIncomplete");

            mysql.execute("INSERT INTO " + table + " (id, v) VALUES (3, REPEAT('x', 2000000))");
            awaitAlerts("CdcTableFailed");

            setState(canvas, canvas.description().reader().name(), "STOPPED");
            awaitAlerts("CdcStreamSilent");
            assertThat(alerts()).as("nothing waits to be read yet").doesNotContain("CdcLag", "CdcRetentionAtRisk");
            try (AutoCloseable ignored = SharedMySql.setting(mysql, "binlog_expire_logs_seconds", "50")) {
                mysql.execute("INSERT INTO " + table + " (id) VALUES (4)");
                awaitAlerts("CdcLag", "CdcRetentionAtRisk");
            }
            assertThat(alerts()).doesNotContain("CdcStreamFailed");

            Binlogs.purge(mysql);
            setState(canvas, canvas.description().reader().name(), "RUNNING");
            awaitAlerts("CdcStreamFailed");
        }
    }

    private static void setState(Canvas canvas, String name, String state) {
        JsonNode processor = canvas.flow.processor(name);
        canvas.api.send(
                "PUT",
                "processors/" + DeployedFlow.id(processor) + "/run-status",
                Map.of("revision", processor.required("revision"), "state", state));
    }
}
