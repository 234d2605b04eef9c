package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.TableId;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Checkout;
import io.nificdc.testkit.source.SharedMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** NiFi's own pages, by clicking. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrowserTest {
    private static final String GROUP = "//*[contains(@class, 'process-group-name')]";

    private Path folder;
    private LocalNiFi nifi;
    private Browser browser;

    @BeforeAll
    void launch() throws Exception {
        folder = Files.createTempDirectory(Path.of("target"), "browser").toAbsolutePath();
        nifi = new LocalNiFi(folder.resolve("nifi"), 0, LocalNiFi.OnStart.RESUME);
        nifi.api();
        browser = new Browser(nifi);
    }

    @AfterEach
    void photograph(TestInfo test) throws IOException {
        browser.photograph("after-" + test.getTestMethod().orElseThrow().getName());
    }

    @AfterAll
    void close() {
        nifi.kill();
        browser.close();
    }

    private static String button(String text) {
        return "//button[normalize-space() = '" + text + "']";
    }

    private void chooseInRow(String row, String item) {
        browser.click(row + "//button[contains(@class, 'global-menu')]");
        browser.click("//*[@role = 'menu']" + button(item));
        browser.awaitGone("//*[@role = 'menu']");
    }

    private void setParameters(String context, Map<String, String> values) {
        browser.open("parameter-contexts");
        chooseInRow("//tr[.//div[@title = 'MySQL to DuckDB " + context + " Parameters']]", "Edit");
        browser.click("//*[@role = 'tab'][normalize-space() = 'Parameters']");
        values.forEach((name, value) -> {
            chooseInRow("//parameter-table//tr[.//div[@title = '" + name + "']]", "Edit");
            browser.type("//edit-parameter-dialog//textarea[@formcontrolname = 'value']", value);
            browser.click("//edit-parameter-dialog" + button("Ok"));
            browser.awaitGone("//edit-parameter-dialog");
        });
        browser.click(button("Apply"));
        browser.click("//edit-parameter-context" + button("Close"));
    }

    @Test
    @Order(1)
    void anOperatorImportsAFlowFillsItInStartsItAndReadsViewState() throws Exception {
        LocalMySql mysql = SharedMySql.SERVER;
        TableId table = new TableId(SharedMySql.newDatabase(), "t");
        mysql.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY); INSERT INTO " + table + " VALUES (1), (2)");
        DuckDbCopy copy = new DuckDbCopy(folder.resolve("copy.duckdb"));

        browser.open("");
        browser.awaitText("//navigation-control", "Navigation");
        browser.drag("//new-canvas-item//button[contains(@class, 'icon-group')]", 300, 300);
        browser.upload(
                "//create-process-group//input[@type = 'file']",
                FlowDescription.MYSQL_TO_DUCKDB.file().normalize());
        browser.click("//create-process-group//button[@type = 'submit']");
        browser.awaitText(GROUP, "mysql-to-duckdb");

        setParameters("Source", mysql.parameters());
        setParameters("Destination", copy.parameters());
        setParameters("Ingestion", Map.of("Included Table Names", table.toString()));

        browser.open("");
        browser.choose(GROUP, "Enable All Controller Services");
        eventually()
                .until(() -> nifi.api()
                                .get("process-groups/root")
                                .path("invalidCount")
                                .asInt()
                        == 0);
        browser.choose(GROUP, "Start");
        browser.choose(GROUP, "Controller Services");
        chooseInRow("//tr[td[normalize-space() = 'Table State Store']]", "View State");
        eventually().until(() -> Files.readString(nifi.log()).contains("to INCREMENTAL_REPLICATION"));
        browser.click("//component-state" + button("Close"));
        browser.awaitGone("//component-state");
        chooseInRow("//tr[td[normalize-space() = 'Table State Store']]", "View State");
        browser.awaitText("//component-state", table.toString(), "INCREMENTAL_REPLICATION 2 rows");
        assertThat(mysql.compare(copy, List.of(table))).allMatch(Comparison::isEqual);
    }

    @Test
    @Order(2)
    void everyCanvasShowsItsComponentsAndEachHasAUsagePage() throws IOException {
        Map<String, JsonNode> components = new TreeMap<>();
        for (FlowDescription flow : FlowDescription.ALL) {
            photographGroup(DeployedFlow.deploy(nifi.api(), flow).groupId(), flow.name());
            new ObjectMapper()
                    .readTree(flow.file().toFile())
                    .findParents("bulletinLevel")
                    .forEach(component -> components.put(component.path("type").asText(), component));
        }
        for (Map.Entry<String, JsonNode> component : components.entrySet()) {
            String kind = component.getValue().has("schedulingPeriod") ? "Processor" : "ControllerService";
            browser.open("documentation/" + kind + "/io.nificdc/nifi-cdc-nar/" + Checkout.VERSION + "/"
                    + component.getKey());
            browser.awaitText("//body", "Description");
            browser.awaitText(
                    "//configurable-extension-definition//h3", StringUtils.substringAfterLast(component.getKey(), "."));
            browser.photograph(component.getKey());
        }
    }

    private void photographGroup(String id, String name) throws IOException {
        JsonNode flow = nifi.api().get("flow/process-groups/" + id).at("/processGroupFlow/flow");
        browser.open("process-groups/" + id);
        for (String kind : List.of("processGroups", "processors", "labels")) {
            flow.path(kind)
                    .forEach(component -> browser.awaitText("//*[@id = 'id-" + DeployedFlow.id(component) + "']", ""));
        }
        browser.photograph(name);
        for (JsonNode child : flow.path("processGroups")) {
            photographGroup(
                    DeployedFlow.id(child),
                    name + ", " + child.at("/component/name").asText());
        }
    }
}
