package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.testkit.source.SharedPostgres;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions come and go without a snapshot, and at the cost of their own rows. */
class PostgresPartitionsTest extends PostgresTestBase {

    /** January, February and March have 100 rows each. The table is too large for a snapshot that nobody asked for. */
    private void replicateMonths(String ending, boolean viaRoot) throws Exception {
        pipeline.healBytes = 0;
        pipeline.execute("CREATE TABLE t (id int NOT NULL, at timestamptz NOT NULL, v text" + ending
                + ") PARTITION BY RANGE (at)");
        for (int month = 1; month <= 3; month++) {
            pipeline.execute(
                    "CREATE TABLE t" + month + " PARTITION OF t " + bound(month),
                    "ALTER TABLE t" + month + " REPLICA IDENTITY " + (ending.isEmpty() ? "FULL" : "DEFAULT"),
                    fill("t", month, 100));
        }
        pipeline.execute("ALTER TABLE t REPLICA IDENTITY " + (ending.isEmpty() ? "FULL" : "DEFAULT"), "ANALYZE t");
        pipeline.publish("FOR TABLE t WITH (publish_via_partition_root = " + viaRoot + ")");
        pipeline.assertCopied("t");
        pipeline.reports.clear();
    }

    private static String bound(int month) {
        return "FOR VALUES FROM ('2030-" + month + "-01') TO ('2030-" + (month + 1) + "-01')";
    }

    /** The rows lie on the lower bound. */
    private static String fill(String table, int month, int rows) {
        return "INSERT INTO " + table + " SELECT n, '2030-" + month + "-01', 'a' FROM generate_series(1, " + rows
                + ") AS n";
    }

    private List<String> comparisons() {
        return pipeline.reports.stream()
                .filter(line -> line.contains("has been compared"))
                .toList();
    }

    private void assertReadOnly(int rows) throws Exception {
        pipeline.assertCopied("t");
        assertThat(pipeline.snapshotted()).isEmpty();
        assertThat(comparisons())
                .isNotEmpty()
                .allSatisfy(line -> assertThat(line).contains(": " + rows + " compared"));
        pipeline.reports.clear();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    ', PRIMARY KEY (id, at)' | false
    '' | true
    """)
    void onlyThePartitionsOwnRowsAreRead(String key, boolean viaRoot) throws Exception {
        replicateMonths(key, viaRoot);
        pipeline.execute("UPDATE t SET v = 'b' WHERE id = 1", "DROP TABLE t1", "UPDATE t SET v = 'c' WHERE id = 2");
        assertReadOnly(0);

        pipeline.execute(
                "CREATE TABLE t4 (LIKE t); ALTER TABLE t4 REPLICA IDENTITY " + (key.isEmpty() ? "FULL" : "DEFAULT")
                        + "; " + fill("t4", 4, 4)
                        + (key.isEmpty()
                                ? "; " + fill("t4", 4, 2)
                                : "; INSERT INTO t4 VALUES (5, '2030-04-30'), (6, '2030-04-30')")
                        + "; ALTER TABLE t ATTACH PARTITION t4 " + bound(4),
                "INSERT INTO t VALUES (7, '2030-04-02')");
        assertReadOnly(7);

        pipeline.execute("TRUNCATE t2", fill("t", 2, 3));
        assertReadOnly(3);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {", PRIMARY KEY (id, at)", ""})
    void alsoInTheStandIn(String key) throws Exception {
        replicateBy(IngestionMethod.SNOWPIPE_STREAMING);
        onlyThePartitionsOwnRowsAreRead(key, false);
    }

    @ParameterizedTest
    @ValueSource(strings = {", PRIMARY KEY (id, at)", ""})
    void truncateStrategyIgnoreKeepsThePartitionsRowsAndNoOthers(String key) throws Exception {
        pipeline.deletes = new DeleteRules(null, null, DeleteRule.OnTruncate.IGNORE);
        replicateMonths(key, false);
        pipeline.execute("UPDATE t SET v = 'b' WHERE id = 1");
        pipeline.catchUp(List.of(pipeline.table("t")));
        pipeline.execute("DROP TABLE t1");
        pipeline.catchUp(List.of(pipeline.table("t")));
        pipeline.execute("TRUNCATE t2", "INSERT INTO t VALUES (101, '2030-02-01', 'c')");
        pipeline.catchUp(List.of(pipeline.table("t")));
        pipeline.restart();
        pipeline.editCopy("UPDATE $t SET `id` = 500 WHERE `id` = 2 AND `at` > '2030-02-15'");

        VerificationResult comparisonResult = pipeline.compare(VerificationState.Action.REPAIR, "t");

        assertThat(List.of(comparisonResult.missing(), comparisonResult.extra()))
                .containsOnly(1L);
        assertThat(pipeline.select("SELECT `v`, count(*) FROM $t WHERE NOT _SNOWFLAKE_DELETED GROUP BY 1 ORDER BY 1"))
                .containsExactly("a 297", "b 3", "c 1");
        assertThat(pipeline.select("SELECT count(*) FROM _NIFI_CDC.IGNORED_TRUNCATIONS"))
                .as("adjacent partitions share a mark")
                .containsExactly("1");
        assertThat(pipeline.snapshotted()).isEmpty();
    }

    @Tag("long")
    @Test
    void andInTheStandIn() throws Exception {
        replicateBy(IngestionMethod.SNOWPIPE_STREAMING);
        truncateStrategyIgnoreKeepsThePartitionsRowsAndNoOthers(", PRIMARY KEY (id, at)");
    }

    @Test
    void aNewPartitionThatIsWrittenAtOnceAndATruncateOfAllComeFromTheLogAlone() throws Exception {
        replicateMonths(", PRIMARY KEY (id, at)", false);
        pipeline.execute("CREATE TABLE t4 PARTITION OF t " + bound(4) + "; " + fill("t", 4, 5));
        pipeline.assertCopied("t");
        pipeline.execute("TRUNCATE t", fill("t", 1, 2));
        pipeline.assertCopied("t");

        assertThat(pipeline.snapshotted()).isEmpty();
        assertThat(comparisons()).isEmpty();
    }

    @Test
    void aPartitionThatCameAndWentWhileTheConnectorWasStoppedLeavesNoRows() throws Exception {
        replicateMonths(", PRIMARY KEY (id, at)", true);
        pipeline.execute(
                "CREATE TABLE t4 (LIKE t); ALTER TABLE t ATTACH PARTITION t4 " + bound(4),
                fill("t", 4, 5),
                "ALTER TABLE t DETACH PARTITION t4");

        assertReadOnly(300);
    }

    /** Published under its table, a partition logs its rows and not its TRUNCATE. */
    @Test
    void aNewPartitionThatWasFilledAndTruncatedLeavesNoRows() throws Exception {
        replicateMonths(", PRIMARY KEY (id, at)", true);
        pipeline.execute("CREATE TABLE t4 PARTITION OF t " + bound(4), fill("t", 4, 5), "TRUNCATE t4");

        assertReadOnly(0);
    }

    /** A publication of all tables has what is written to a partition while that is outside its table. */
    @Test
    void aListIsItsValuesAndWritesOutsideTheTableStayOut() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int, region text, PRIMARY KEY (id, region)) PARTITION BY LIST (region)",
                "CREATE TABLE north PARTITION OF t FOR VALUES IN ('it''s) TO (', 'n') PARTITION BY HASH (id)",
                "CREATE TABLE north0 PARTITION OF north FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
                "CREATE TABLE rest PARTITION OF t DEFAULT",
                "INSERT INTO t VALUES (1, 'it''s) TO ('), (1, 'n'), (1, 'N'), (1, 's')");
        pipeline.assertCopied("t");
        pipeline.reports.clear();
        pipeline.regex = pipeline.database + "\\.t";
        pipeline.execute(
                "ALTER TABLE t DETACH PARTITION north",
                "INSERT INTO north VALUES (1, 's')",
                "DELETE FROM north WHERE region = 's'",
                "INSERT INTO t VALUES (2, 'n')");

        assertReadOnly(1);
    }

    /** There each partition is in the publication by itself. */
    @Tag("long")
    @Test
    void onVersion12Too() throws Exception {
        pipeline.close();
        pipeline = new PostgresPipeline(folder, SharedPostgres.oldest());
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (-5); CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (-5) TO (10)",
                "INSERT INTO t VALUES (-6), (-5), (0)");
        pipeline.publish("FOR TABLE t1, t2");
        pipeline.assertCopied("t");
        pipeline.reports.clear();
        pipeline.execute("DROP TABLE t1");

        assertReadOnly(0);
    }
}
