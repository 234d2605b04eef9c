package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.servers.mysql.Bank;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.StandInRequests;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Snowflake flow in a real NiFi, with the real drivers, into the stand-in. */
@Tag("long")
class SnowflakeSystemTest {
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
            assertThat(Files.readString(canvas.nifi.log()) + canvas.flow.tableStates())
                    .doesNotContain(
                            standIn.parameters().get("Snowflake Private Key").substring(100, 140), "Unexpected error");
        }
    }
}
