package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.TableId;
import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.servers.mysql.Bank;
import io.nificdc.servers.process.ServerProcess;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.StandInRequests;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Snowflake flow in a real NiFi, with the real drivers, into the stand-in. */
@Tag("long")
class SnowflakeSystemTest {
    private static final String PROXY_PASSWORD = "hunter2-for-the-proxy";

    @Test
    void theCopyEndsUpEqualAfterKillsEmptiedQueuesAndALostRepository() throws Exception {
        Path folder = Files.createTempDirectory(Path.of("target"), "snowflake").toAbsolutePath();
        Bank bank = SharedMySql.newBank();
        try (StandIn standIn = new StandIn(folder);
                Canvas canvas = new Canvas(folder, new SnowflakeCopy(standIn.parameters()))) {
            standIn.settings.grants.remove(Settings.Grant.CREATE_SCHEMA);
            assertThat(canvas.faultsFromVerify("controller-services", canvas.flow.service("Snowflake Destination")))
                    .singleElement()
                    .asString()
                    .contains("GRANT CREATE SCHEMA");
            standIn.settings.grants.add(Settings.Grant.CREATE_SCHEMA);

            new Crashes(canvas, bank).survive();

            for (String method : List.of("Snowpipe Streaming", "Staged Files")) {
                canvas.flow.setParameters(Map.of("Ingestion Method", method));
                List<String> sent = StandInRequests.recorded(standIn);
                SharedMySql.SERVER.execute(bank.named("UPDATE $.savings SET memo = '" + method + "' LIMIT 100"));
                canvas.assertCopyIsEqual(bank.tables);
                assertThat(sent)
                        .anyMatch(request ->
                                request.startsWith(method.equals("Staged Files") ? "COPY" : "/v2/streaming/data"));
            }
            keepsItsControlSchema(canvas, standIn, bank);
            worksThroughAProxy(canvas, standIn, bank);
            assertThat(Files.readString(canvas.nifi.log()) + canvas.flow.tableStates())
                    .doesNotContain(
                            standIn.parameters().get("Snowflake Private Key").substring(100, 140),
                            PROXY_PASSWORD,
                            "Unexpected error");
        }
    }

    /** An upgrade to a named flow changes the parameter in this way. */
    private static void keepsItsControlSchema(Canvas canvas, StandIn standIn, Bank bank) throws Exception {
        Set<TableId> before = standIn.tables().keySet();
        canvas.flow.setParameters(Map.of("Control Schema", "_NIFI_CDC_EU"));
        SharedMySql.SERVER.execute(bank.named("UPDATE $.savings SET memo = 'renamed' LIMIT 100"));
        canvas.assertCopyIsEqual(bank.tables);
        assertThat(standIn.schemas()).doesNotContainKey("_NIFI_CDC_EU");
        assertThat(before).containsAll(standIn.tables().keySet());
    }

    /** The stand-in serves as the proxy, and nothing listens at the account's own address. */
    private static void worksThroughAProxy(Canvas canvas, StandIn standIn, Bank bank) throws Exception {
        canvas.flow.setParameters(Map.of(
                "Ingestion Method",
                "Automatic",
                "Snowflake URL Override",
                "http://127.0.0.1:" + ServerProcess.freePort(),
                "Snowflake Proxy URL",
                standIn.url(),
                "Snowflake Proxy Username",
                "me",
                "Snowflake Proxy Password",
                PROXY_PASSWORD));
        SharedMySql.SERVER.execute(bank.named("UPDATE $.savings SET memo = 'proxied' LIMIT 100"));
        canvas.assertCopyIsEqual(bank.tables);
    }
}
