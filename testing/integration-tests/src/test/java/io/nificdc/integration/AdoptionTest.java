package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.Binlogs;
import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.state.SnapshotRequests;
import io.nificdc.engine.stream.StartSettings;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.destination.StandInRequests;
import io.nificdc.testkit.source.SharedMySql;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that another connector filled, and that have no watermarks. */
class AdoptionTest extends MySqlTestBase {
    private static final String METADATA =
            ", _SNOWFLAKE_INSERTED_AT TIMESTAMP_NTZ(9), _SNOWFLAKE_UPDATED_AT TIMESTAMP_NTZ(9), _SNOWFLAKE_DELETED BOOLEAN";
    private static final String AB = "`id` NUMBER(38,0) NOT NULL, `a` VARCHAR(16777216), `b` VARCHAR(16777216)";

    @Override
    public LocalMySql server() {
        return SharedMySql.withDisposableLog();
    }

    @BeforeEach
    void startWithRowsThatTheLogHasForgotten() throws Exception {
        intoStandIn(0);
        pipeline.startFrom(IngestionType.INCREMENTAL, StartSettings.From.EARLIEST, StartSettings.Rereads.NEW);
        pipeline.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, a TEXT, b TEXT); INSERT INTO t VALUES (1, 'a1', 'b1'), (2, 'a2', 'b2')");
        Binlogs.purge(server());
    }

    /** As Openflow would have left it. */
    private void leaveCopy(String columns, String... rows) throws Exception {
        String table = pipeline.copy.table(pipeline.table("t"));
        try (Session session = pipeline.copy.open()) {
            session.execute("CREATE SCHEMA IF NOT EXISTS " + table.substring(0, table.lastIndexOf('.')));
            session.execute("CREATE TABLE IF NOT EXISTS " + table + " (" + columns.replace('`', '"') + METADATA + ")");
            for (String row : rows) {
                session.execute("INSERT INTO " + table + " SELECT " + row + ", SYSDATE(), SYSDATE(), FALSE");
            }
        }
    }

    @Test
    void mergesWaitForTheWholeLogSoNoOldValueShows() throws Exception {
        pipeline.execute("UPDATE t SET a = 'old' WHERE id = 1");
        pipeline.execute("INSERT INTO t VALUES (9, REPEAT('x', 60000), ''); DELETE FROM t WHERE id = 9;".repeat(150));
        pipeline.execute("UPDATE t SET a = 'new' WHERE id = 1");
        leaveCopy(AB, "1, 'new', 'b1'", "2, 'a2', 'b2'");
        pipeline.execute("DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 'a3', 'b3')");
        String endAtStart = server().logEnd();

        pipeline.runUntil(() -> pipeline.viewState("t").contains("catching up from the log"));
        assertThat(pipeline.stream()).containsEntry("binlog.position.rewind", endAtStart);
        pipeline.assertCopied();

        assertThat(pipeline.merges)
                .singleElement()
                .extracting(merge -> merge.position().label())
                .isEqualTo(endAtStart);
        assertThat(pipeline.snapshotted()).isEmpty();
        assertThat(pipeline.viewState("t")).contains("began without a snapshot");
        pipeline.execute("ALTER TABLE t RENAME COLUMN a TO c; INSERT INTO t VALUES (4, 'c4', 'b4')");
        pipeline.assertCopied();
        assertThat(pipeline.snapshotted()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTruncateEndsTheSameWhetherOrNotTheCopyReflectsIt(boolean reflected) throws Exception {
        pipeline.execute("INSERT INTO t VALUES (3, 'a3', 'b3'); TRUNCATE t; INSERT INTO t VALUES (4, 'a4', 'b4')");
        leaveCopy(AB, reflected ? new String[] {"4, 'a4', 'b4'"} : new String[] {"1, 'a1', 'b1'", "2, 'a2', 'b2'"});
        pipeline.execute("INSERT INTO t VALUES (5, 'a5', 'b5')");

        pipeline.assertCopied();
        assertThat(pipeline.snapshotted()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nothingTellsWhetherItReflectsASwapSoItIsReadAgain(boolean reflected) throws Exception {
        pipeline.execute(
                "UPDATE t SET a = 'x' WHERE id = 1; ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a; INSERT INTO t VALUES (3, 'b3', 'a3')");
        leaveCopy(
                AB,
                reflected
                        ? new String[] {"1, 'b1', 'x'", "2, 'b2', 'a2'"}
                        : new String[] {"1, 'x', 'b1'", "2, 'a2', 'b2'"});
        List<String> sent = StandInRequests.recorded(standIn);

        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
        assertThat(sent).noneMatch(statement -> statement.contains("RENAME COLUMN"));
    }

    @Test
    void ddlThatItsColumnsShowIsPassedOverWithAllBeforeIt() throws Exception {
        pipeline.execute(
                "UPDATE t SET a = 'x'; ALTER TABLE t RENAME COLUMN b TO c; UPDATE t SET c = 'y'; ALTER TABLE t ADD COLUMN n INT DEFAULT 7; CREATE INDEX i ON t (n)");
        leaveCopy(
                AB.replace("`b`", "`c`") + ", `n` NUMBER(38,0), `b__SNOWFLAKE_DELETED` VARCHAR(100)",
                "1, 'x', 'y', 7, 'b1'",
                "2, 'x', 'y', 7, 'b2'");
        pipeline.execute("UPDATE t SET n = 8 WHERE id = 2");

        pipeline.assertCopied();
        assertThat(pipeline.snapshotted()).isEmpty();
    }

    @Test
    void aTableThatWasRebuiltWithTheSameColumnsIsReadAgain() throws Exception {
        leaveCopy(AB, "1, 'a1', 'b1'", "2, 'a2', 'b2'");
        pipeline.execute(
                "DROP TABLE t; CREATE TABLE t (id INT PRIMARY KEY, a TEXT); INSERT INTO t VALUES (3, 'a3'); ALTER TABLE t ADD b TEXT");

        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void ddlOnAnExcludedColumnTellsNothingOfTheCopy() throws Exception {
        pipeline.rules = new ColumnRules("{schemaPattern: '.*', table: 't', excluded: ['secret']}", null);
        leaveCopy(AB, "1, 'a1', 'b1'", "2, 'a2', 'b2'");
        pipeline.execute("UPDATE t SET a = 'x'; ALTER TABLE t ADD COLUMN secret INT");

        pipeline.catchUp(List.of(pipeline.table("t")));
        assertThat(pipeline.select("SELECT `a` FROM $t")).containsExactly("x", "x");
    }

    @Test
    void differencesAreReportedFirstAndABackfillMendsThem() throws Exception {
        leaveCopy("`id` NUMBER(38,0), `a` DATE, `z` BOOLEAN", "1, NULL, TRUE", "1, NULL, TRUE", "7, NULL, TRUE");
        String[] differences = {"column a is DATE", "it lacks column b", "it has a column z"};
        assertThat(pipeline.verify()).singleElement().asString().contains(differences);

        pipeline.runUntil(() -> pipeline.viewState("t").startsWith("FAILED"));
        assertThat(pipeline.viewState("t")).contains(differences);
        assertThat(pipeline.select("SELECT count(*) FROM $t")).containsExactly("3");

        pipeline.requests = SnapshotRequests.parse(pipeline.table("t").toString(), null);
        pipeline.assertCopied();
    }

    @Test
    void aFullLoadLeavesSuchATableAloneAndSaysHowToAdoptIt() throws Exception {
        leaveCopy(AB, "1, 'theirs', ''");
        pipeline.start = StartSettings.DEFAULT;
        pipeline.runUntil(() -> pipeline.viewState("t").startsWith("FAILED"));

        assertThat(pipeline.viewState("t")).contains("set Ingestion Type to incremental");
        assertThat(pipeline.select("SELECT `a` FROM $t")).containsExactly("theirs");
    }

    @ParameterizedTest
    @EnumSource
    void withoutACopyItHoldsWhatTheLogBrings(StartSettings.From from) throws Exception {
        pipeline.copy = new DuckDbCopy(pipeline.file);
        pipeline.startFrom(IngestionType.INCREMENTAL, from, StartSettings.Rereads.NEW);
        pipeline.execute("INSERT INTO t VALUES (3, 'a3', 'b3'); CREATE TABLE keyless SELECT 1 AS n");
        pipeline.catchUp(List.of(pipeline.table("t")));
        pipeline.execute("UPDATE t SET a = 'x' WHERE id = 2; CREATE TABLE later (id INT PRIMARY KEY) SELECT 1 AS id");

        pipeline.assertCopied("keyless", "later");
        assertThat(pipeline.query("SELECT id FROM $.t ORDER BY 1"))
                .isEqualTo(from == StartSettings.From.LATEST ? List.of("2") : List.of("2", "3"));
        assertThat(pipeline.snapshotted()).containsExactlyInAnyOrder("keyless", "later");
    }
}
