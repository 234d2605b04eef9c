package io.nificdc.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.engine.snapshot.Throttle;
import io.nificdc.engine.state.StateSizeLimit;
import io.nificdc.servers.copy.DuckDbCopy;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableLifeTest extends MySqlTestBase {
    private static final String TABLES =
            "SELECT table_name FROM information_schema.tables WHERE table_schema = '$' ORDER BY 1";

    @Test
    void aTableHasOneJournalBesideIt() throws Exception {
        replicateSmallTable();
        assertThat(pipeline.query(TABLES))
                .hasSize(2)
                .contains("t")
                .anyMatch(name -> name.matches("t_JOURNAL_\\d{10}_1"));
    }

    @Test
    @Tag("long")
    void manyLoadTablesAreAllDroppedButNoMergeWaitsForThat() throws Exception {
        pipeline.execute(IntStream.range(0, 60)
                .mapToObj(i -> "CREATE TABLE t" + i + " (id INT PRIMARY KEY) SELECT 1 AS id")
                .collect(joining("; ")));
        pipeline.assertCopied();
        assertThat(pipeline.tablesLike("%LOAD%")).isNotEmpty();

        Instant tenStepsOn = pipeline.now().plus(Duration.ofHours(10));
        pipeline.pace = Duration.ofHours(1);
        pipeline.runUntil(() -> pipeline.now().isAfter(tenStepsOn));
        assertThat(pipeline.tablesLike("%LOAD%")).isEmpty();
        assertThat(pipeline.query(TABLES)).hasSize(2 * 60);
    }

    @Test
    void rowsThatAnotherClientWroteInLargerRowGroupsSurviveAMerge() throws Exception {
        replicateSmallTable();
        pipeline.query("INSERT INTO $.t (id, v) SELECT i, 1 FROM range(100, 100100) AS r (i)");
        pipeline.query("CHECKPOINT");

        pipeline.execute("INSERT INTO t VALUES (3, 30)");
        pipeline.catchUp(pipeline.allTables());
        assertThat(pipeline.query("SELECT count(DISTINCT id), sum(v) FROM $.t")).containsExactly("100003 100060");
    }

    @Test
    void aListedViewIsExplained() throws Exception {
        pipeline.names = pipeline.table("v").toString();
        pipeline.execute("CREATE VIEW v AS SELECT 1");
        replicateSmallTable();
        assertThat(pipeline.viewState("v")).startsWith("NEW").contains("is a view");
    }

    @Test
    void aFailedTableStopsNoOtherAndDdlRevivesIt() throws Exception {
        pipeline.execute(" CREATE TABLE days (day DATE PRIMARY KEY); INSERT INTO days VALUES ('2020-01-01')");
        replicateSmallTable();
        pipeline.execute("SET sql_mode = ''; INSERT INTO days VALUES ('0000-00-00'); UPDATE t SET v = 0");
        pipeline.assertCopied("t");

        assertThat(pipeline.viewState("days")).startsWith("FAILED").contains("key column day", "as of binlog.");
        pipeline.execute("DELETE FROM days WHERE day < '2000-01-01'; ALTER TABLE days COMMENT 'mended'");
        pipeline.assertCopied("days");
    }

    @Test
    void aPatternThatLosesItsTablesSaysSo() throws Exception {
        replicateSmallTable();
        pipeline.execute("DROP TABLE t");
        pipeline.runUntil(() -> pipeline.viewState("t").isEmpty());

        assertThat(pipeline.reports)
                .anyMatch(line -> line.contains(pipeline.table("t") + " has been dropped"))
                .filteredOn(line -> line.startsWith("No table is selected. Set Included Table Names"))
                .hasSize(1);
    }

    @Test
    void aTableThatTheServerCannotReadHoldsNoOtherUp() throws Exception {
        pipeline.execute("CREATE TABLE broken (id INT PRIMARY KEY); ALTER TABLE broken DISCARD TABLESPACE");
        try {
            replicateSmallTable();
            assertThat(pipeline.viewState("broken")).contains("the server cannot", "Tablespace");
        } finally {
            pipeline.execute("DROP TABLE broken");
        }
    }

    @Test
    @Tag("long")
    void aTableAsLargeAsDuckDbsMemoryArrivesInOneTransaction() throws Exception {
        pipeline.copy = new DuckDbCopy(pipeline.file, 128 << 20);
        pipeline.execute("CREATE TABLE wide (id INT PRIMARY KEY, image MEDIUMBLOB)");
        replicateSmallTable();
        pipeline.execute(
                "INSERT INTO wide WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100) SELECT n, REPEAT(MD5(n), 32000) FROM s; UPDATE t SET v = 0");
        pipeline.catchUp(List.of(pipeline.table("wide")));
        assertThat(pipeline.query("SELECT count(*) FROM $.wide WHERE decode(image) = repeat(md5(id::VARCHAR), 32000)"))
                .containsExactly("100");
    }

    @Test
    void aBacklogAcrossSeveralAltersCostsOneSnapshotOfThatTableAlone() throws Exception {
        pipeline.execute("CREATE TABLE other (id INT PRIMARY KEY)");
        replicateSmallTable();
        pipeline.execute("""
                UPDATE t SET v = 1; ALTER TABLE t ADD other TEXT; UPDATE t SET other = 'x'; ALTER TABLE t MODIFY id VARCHAR(5);
                INSERT INTO t VALUES ('a', 2, 'y'); ALTER TABLE t MODIFY v BIGINT; UPDATE t SET v = 1 << 40""");
        pipeline.assertCopied();

        assertThat(List.of(pipeline.snapshots("t"), pipeline.snapshots("other")))
                .containsExactly(2L, 1L);
    }

    @Test
    void unloggedDdlIsNoticedFromTheRows() throws Exception {
        replicateSmallTable();
        pipeline.execute(
                "SET sql_log_bin = 0; ALTER TABLE t ADD w INT DEFAULT 5 FIRST; SET sql_log_bin = 1; UPDATE t SET v = 0 WHERE id = 1");

        pipeline.assertCopied();
    }

    @Test
    void changesWaitForTheWindowButSnapshotsDoNot() throws Exception {
        pipeline.cron = "0 0 0 1 1 ? 2099";
        replicateSmallTable();
        pipeline.execute("UPDATE t SET v = 0");
        pipeline.runUntil(() -> pipeline.state().checkpoint().label().equals(pipeline.mysql.logEnd()));
        assertThat(pipeline.merges).hasSize(1);
        assertThat(pipeline.state().checkpoint().isAfter(pipeline.state().merged()))
                .isTrue();

        pipeline.skip(Duration.between(Instant.now(), Instant.parse("2099-01-01T00:00:00Z")));
        pipeline.assertCopied();
        assertThat(pipeline.merges).hasSize(2);
        assertThat(pipeline.query(
                        "SELECT count(*) FROM $.t_JOURNAL_" + pipeline.state().lastAddedAt() + "_1"))
                .containsExactly("0");
    }

    @Test
    void otherNamesLoadTheTablesAfresh() throws Exception {
        replicateSmallTable();
        pipeline.naming = new NameMapping("raw_${source.schema.name}", NameMapping.Resolution.CASE_INSENSITIVE);
        pipeline.runUntil(() -> pipeline.snapshots("t") == 2);
        pipeline.catchUp(List.of(pipeline.table("t")));

        assertThat(
                        pipeline.query(
                                "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = upper('raw_$')"))
                .contains("T ID", "T V");
    }

    @Test
    void aBatchThatIsTamperedWithFailsItsTable() throws Exception {
        replicateSmallTable();
        pipeline.inBetween = content -> Arrays.copyOf(content, content.length - 20);
        pipeline.execute("UPDATE t SET v = 0");
        pipeline.runUntil(() -> pipeline.viewState("t").startsWith("FAILED"));

        assertThat(pipeline.viewState("t")).contains("a batch was changed on its way");
        assertThat(pipeline.query("SELECT v FROM $.t ORDER BY 1")).containsExactly("10", "20");
    }

    @Test
    void tablesBeyondTheLimitAreRefusedWhileTheOthersCarryOn() throws Exception {
        replicateSmallTable();
        pipeline.names = IntStream.range(0, StateSizeLimit.MAX_TABLES)
                .mapToObj(i -> "other.t" + i)
                .collect(joining(","));
        pipeline.execute("INSERT INTO t VALUES (3, 30)");
        pipeline.assertCopied("t");

        String refusal = "3,001 tables are selected, and the Table State Store holds 3,000. Select fewer tables";
        assertThat(pipeline.state().tables()).containsOnlyKeys(pipeline.table("t"));
        assertThat(pipeline.reports)
                .anyMatch(
                        line -> line.startsWith(refusal) && line.endsWith("other.t0 and 2999 more are not replicated"));
        assertThat(pipeline.verify()).singleElement().asString().startsWith(refusal);
    }

    /** The larger chunks are those that were planned before the limit was set. */
    @ParameterizedTest
    @ValueSource(ints = {100, 350})
    void aThrottlePacesEveryChunkButHoldsNoLongQueryOpen(int chunkRows) throws Exception {
        pipeline.throttle = new Throttle(100);
        pipeline.chunkRows = chunkRows;
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE keyless (id INT);"
                + " INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 400) SELECT n FROM s;"
                + " INSERT INTO keyless SELECT a.id FROM t a, t b WHERE b.id <= 200");
        Instant began = Instant.now();
        pipeline.runUntil(() -> pipeline.merges.stream()
                        .mapToInt(merge -> merge.tables().size())
                        .sum()
                == 2);

        // The 500 paced rows reach into five seconds, of which three are whole. All 80,400 would outlast the wait.
        assertThat(Instant.now()).isAfter(began.plusSeconds(3));
        pipeline.assertCopied();
    }
}
