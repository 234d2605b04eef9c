package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.StandInRequests;
import io.nificdc.testkit.source.SharedMySql;
import io.nificdc.testkit.source.SourceContract;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What operators and analysts see of a connector, beyond {@link SourceContract}. */
class MonitoringTest extends MySqlTestBase {
    private List<String> status(String columns) throws Exception {
        return pipeline.select("SELECT " + columns + " FROM _NIFI_CDC.STATUS ORDER BY SOURCE_TABLE");
    }

    @ParameterizedTest
    @EnumSource
    void theStatusViewFollowsMergesAndKeepsAFailedTableWhereItStopped(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.limit = new ValueLimit(ValueLimit.MEGABYTE, ValueLimit.Strategy.FAIL_TABLE);
        pipeline.execute("CREATE TABLE big (id INT PRIMARY KEY, v LONGTEXT)");
        replicateSmallTable();
        pipeline.execute("INSERT INTO big VALUES (0, '')");
        pipeline.assertCopied();
        pipeline.execute("INSERT INTO big VALUES (1, REPEAT('x', 2000000))");
        pipeline.runUntil(() -> pipeline.viewState("big").startsWith("FAILED"));
        pipeline.execute("INSERT INTO t VALUES (3, 30)");
        pipeline.catchUp(List.of(pipeline.table("t")));
        assertThat(pipeline.look().get("health")).startsWith("Table " + pipeline.table("big") + " is FAILED");
        assertThat(pipeline.counts()).containsEntry("Seen failed: " + pipeline.table("big"), 1L);

        String end = pipeline.mysql.logEnd();
        assertThat(status("SOURCE_TABLE, STATE")).containsExactly("big FAILED", "t INCREMENTAL_REPLICATION");
        assertThat(status("SOURCE_POSITION"))
                .satisfiesExactly(
                        big -> assertThat(big).isNotIn(end, "null"),
                        t -> assertThat(t).isEqualTo(end));
        assertThat(status("LAST_ERROR"))
                .satisfiesExactly(
                        big -> assertThat(big).contains("in the row"),
                        t -> assertThat(t).isEqualTo("null"));
        assertThat(status("SOURCE_TIME")).doesNotContain("null");
        assertThat(status("SOURCE_SCHEMA, TARGET_SCHEMA, TARGET_TABLE").getLast())
                .isEqualTo(pipeline.database + " " + pipeline.database + " t");

        pipeline.regex = pipeline.database + "\\.t";
        pipeline.runUntil(() -> pipeline.viewState("big").isEmpty());
        pipeline.catchUp(List.of());
        assertThat(status("SOURCE_TABLE, STATE")).containsExactly("big STOPPED", "t INCREMENTAL_REPLICATION");
    }

    private void idleFor(Duration time) throws Exception {
        Instant later = pipeline.now().plus(time);
        pipeline.runUntil(() -> pipeline.now().isAfter(later));
    }

    @Test
    void anIdleConnectorLeavesTheWarehouseAloneUnlessItHasAHeartbeat() throws Exception {
        intoStandIn(0);
        replicateSmallTable();
        List<String> before = status("CURRENT_AT");
        idleFor(Duration.ofSeconds(10));
        List<String> sent = StandInRequests.recorded(standIn);
        idleFor(Duration.ofSeconds(40));
        pipeline.look();
        assertThat(StandInRequests.statements(sent)).isEmpty();
        assertThat(status("CURRENT_AT")).isEqualTo(before);

        pipeline.statusHeartbeat = Duration.ofSeconds(10);
        pipeline.runUntil(() -> sent.stream().anyMatch(sql -> sql.startsWith("UPDATE") && sql.contains("CURRENT_AT")));
        assertThat(status("CURRENT_AT").getFirst()).isGreaterThan(before.getFirst());
    }

    @Test
    void aBulletinWarnsWhenTheReaderIsBehindByHalfOfTheRetention() throws Exception {
        replicateSmallTable();
        try (AutoCloseable ignored = SharedMySql.setting("binlog_expire_logs_seconds", "36000")) {
            assertThat(pipeline.verify())
                    .singleElement()
                    .asString()
                    .contains("only 600 min", "SET PERSIST binlog_expire_logs_seconds = 604800");
            pipeline.execute("INSERT INTO t VALUES (3, 30)");
            pipeline.look();
            pipeline.skip(Duration.ofHours(4));
            pipeline.look();
            assertThat(pipeline.look().get("health")).doesNotContain("discard");
            pipeline.skip(Duration.ofHours(2));
            assertThat(pipeline.look().get("health")).contains("may soon discard log", "only 600 min");
            assertThat(pipeline.reports.getLast()).contains("may soon discard log");
            pipeline.skip(Duration.ofDays(16));
            assertThat(pipeline.look().get("health"))
                    .as("the remedy must not purge the backlog")
                    .contains("= " + Duration.ofDays(65).toSeconds());
            pipeline.catchUp(List.of());
            assertThat(pipeline.look()).containsEntry("health", "OK");
        }
    }

    @Test
    void aSnapshotShowsItsShareAndTheTimeToGo() throws Exception {
        pipeline.execute("""
            CREATE TABLE t (id INT PRIMARY KEY);
            INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i FROM n;
            ANALYZE TABLE t""");
        pipeline.chunkRows = 20;
        pipeline.runUntil(() -> pipeline.viewState("t").contains("to go"));
        assertThat(pipeline.viewState("t")).containsPattern("rows copied so far, \\d+% of about 900, \\d+ min to go");
    }

    @ParameterizedTest
    @EnumSource
    void verifyNamesEachLossyColumnAndSubstitutedValuesAreCounted(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.execute("""
            CREATE TABLE t (v INT, day DATE, huge DECIMAL(60, 2));
            SET sql_mode = '';
            INSERT INTO t VALUES (1, '0000-00-00', 1)""");
        assertThat(pipeline.checks())
                .filteredOn(check -> check.step().startsWith("Table "))
                .singleElement()
                .satisfies(check -> assertThat(check.explanation())
                        .contains("Key: none", "CREATE TABLE", "Lossy: day: ", "Lossy: huge: ")
                        .doesNotContain("Lossy: v"));
        pipeline.catchUp(List.of(pipeline.table("t")));
        assertThat(pipeline.counts()).containsEntry("Values substituted: " + pipeline.table("t"), 1L);
    }

    @Test
    void mergesThatKeepFailingAreAProblem() throws Exception {
        intoStandIn(0);
        replicateSmallTable();
        pipeline.catchUp(List.of());
        AtomicBoolean broken = new AtomicBoolean(true);
        standIn.interfere(request -> broken.get() && request.text().startsWith("MERGE") ? StandIn.Fault.FAILS : null);
        pipeline.execute("INSERT INTO t VALUES (3, 30)");
        pipeline.pace = Duration.ofSeconds(10);
        pipeline.runUntil(() -> pipeline.look().get("health").contains("Merges have failed"));
        assertThat(pipeline.counts()).containsKeys("Merges seen failing", "Retries: " + pipeline.table("t"));
        broken.set(false);
        pipeline.runUntil(() -> pipeline.look().get("health").equals("OK"));
    }

    @Test
    void aFailedWriteOfTheViewIsRepeatedWithoutAMerge() throws Exception {
        intoStandIn(0);
        pipeline.limit = new ValueLimit(ValueLimit.MEGABYTE, ValueLimit.Strategy.FAIL_TABLE);
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)");
        pipeline.catchUp(List.of(pipeline.table("t")));
        AtomicBoolean refused = StandInRequests.once(standIn, "TABLE_STATES", request -> StandIn.Fault.FAILS);
        pipeline.execute("INSERT INTO t VALUES (1, REPEAT('x', 2000000))");
        pipeline.runUntil(refused::get);
        idleFor(Duration.ofSeconds(40));
        assertThat(status("STATE")).containsExactly("FAILED");
    }

    @Test
    void verifyNamesTablesWhoseNamesAreTaken() throws Exception {
        replicateSmallTable();
        pipeline.execute(
                "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE A (id INT PRIMARY KEY); CREATE TABLE theirs (id INT PRIMARY KEY)");
        pipeline.query("CREATE TABLE $.theirs AS FROM $.t");
        assertThat(pipeline.verify())
                .satisfiesExactlyInAnyOrder(
                        fault -> assertThat(fault).contains("is taken by the copy of"),
                        fault -> assertThat(fault).contains("theirs that this connector did not create"));
    }
}
