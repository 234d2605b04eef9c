package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** View State in a real NiFi, whose processors are stopped, invalid or killed. */
@Tag("long")
class HealthSystemTest {
    @TempDir
    Path folder;

    private Canvas canvas;

    private void awaitHealth(String text) {
        eventually()
                .untilAsserted(() -> assertThat(
                                canvas.flow.viewState(FlowDescription.MONITOR).get("health"))
                        .contains(text));
    }

    private void awaitNothingRunning() {
        awaitHealth("Monitor Replication is not running");
        assertThat(canvas.flow.viewState(FlowDescription.MONITOR)).containsEntry("lag.seconds", "unknown");
        eventually()
                .untilAsserted(() -> assertThat(
                                canvas.flow.viewState(canvas.description().reader()))
                        .containsEntry("stream.state", "STOPPED"));
    }

    @Test
    void healthIsNeverLeftAtOk() throws Exception {
        LocalMySql mysql = SharedMySql.SERVER;
        String table = SharedMySql.newDatabase(mysql) + ".t";
        mysql.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY)");
        canvas = new Canvas(folder, new DuckDbCopy(folder.resolve("copy.duckdb")));
        try (Canvas ignored = canvas) {
            canvas.flow.setParameters(Map.of("Included Table Names", table));
            canvas.flow.start();
            awaitHealth("OK");

            canvas.queues().stop(FlowDescription.MERGE_JOURNAL);
            awaitHealth("Merge Journal is not running");
            eventually()
                    .until(() -> canvas.flow.bulletinsAfter(-1).stream()
                            .anyMatch(bulletin ->
                                    bulletin.message().contains("not healthy. Merge Journal is not running")));
            canvas.flow.start();
            awaitHealth("OK");

            canvas.nifi.kill();
            canvas.open(new LocalNiFi(canvas.home, 0, LocalNiFi.OnStart.STAY_STOPPED));
            awaitNothingRunning();
            canvas.flow.start();
            awaitHealth("OK");

            // NiFi takes the value, and may then complain that it cannot enable the service again.
            var unused = catchThrowable(
                    () -> canvas.flow.setParameters(Map.of("MySQL Connection URL", "jdbc:mysq://127.0.0.1")));
            awaitNothingRunning();
        }
    }
}
