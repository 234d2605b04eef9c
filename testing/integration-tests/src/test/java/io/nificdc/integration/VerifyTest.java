package io.nificdc.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.destination.DeleteRule;
import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.engine.verify.VerificationFormatter;
import io.nificdc.servers.source.Traffic;
import io.nificdc.standin.Settings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Verify Tables on MySQL, where the log can be switched off. */
class VerifyTest extends MySqlTestBase {
    private static final int ROWS = 1000;

    /** Each column, with an expression for another value in the source and in the copy. */
    private static final List<List<String>> EDITS = List.of(
            List.of("n", "n + 1", "-1"),
            List.of("n", "NULL", "NULL"),
            List.of("price", "price + 0.01", "0.01"),
            List.of("ratio", "ratio * 1.0000000001", "0.25"),
            List.of("name", "UPPER(name)", "`name` || ' '"),
            List.of("raw", "CONCAT(raw, x'00')", "NULL"),
            List.of("doc", "JSON_SET(doc, '$.a', 'null')", "NULL"),
            List.of("day", "day + INTERVAL 1 DAY", "CAST('1999-01-01' AS DATE)"),
            List.of("clock", "ADDTIME(clock, '0.000001')", "NULL"),
            List.of("moment", "moment + INTERVAL 1 MICROSECOND", "NULL"),
            List.of("state", "'b'", "'c'"));

    private void createTable() throws Exception {
        pipeline.chunkRows = 100;
        pipeline.execute(
                """
                CREATE TABLE t (id INT PRIMARY KEY, n BIGINT DEFAULT 7, price DECIMAL(9,2) DEFAULT 1.50, ratio DOUBLE DEFAULT 0.1, name VARCHAR(20) DEFAULT 'größe',
                  raw VARBINARY(9) DEFAULT x'ff', doc JSON DEFAULT ('{"a": null}'), day DATE DEFAULT '2020-02-29', clock TIME(6) DEFAULT '01:02:03',
                  moment TIMESTAMP(6) DEFAULT '2020-01-01 00:00:00', state ENUM('a', 'b') DEFAULT 'a') CHARSET utf8mb4;
                INSERT INTO t (id) VALUES\s""" + IntStream.range(0, ROWS).mapToObj(id -> "(" + id + ")").collect(joining(",")));
        pipeline.assertCopied();
    }

    /** Keeps to the even keys, so that every range is busy. */
    private Traffic traffic() {
        return new Traffic(7, Duration.ofMillis(2), random -> {
            int id = 2 * random.nextInt(ROWS / 2);
            pipeline.execute(
                    random.nextInt(4) == 0
                            ? "DELETE FROM t WHERE id = " + id
                            : "INSERT INTO t (id) VALUES (" + id + ") ON DUPLICATE KEY UPDATE n = n + 1");
            return true;
        });
    }

    private void unlogged(String script) throws SQLException {
        pipeline.execute("SET sql_log_bin = 0; " + script + "; SET sql_log_bin = 1");
    }

    private List<String> oddRows() throws Exception {
        return pipeline.select("SELECT `id`, CAST(_SNOWFLAKE_UPDATED_AT AS VARCHAR) FROM $t").stream()
                .filter(row -> Integer.parseInt(row.split(" ")[0]) % 2 == 1)
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void underTrafficItFindsAndRepairsExactlyWhatWasPlanted(Into destination) throws Exception {
        replicateInto(destination);
        createTable();
        Random random = new Random(42);
        List<Integer> odd = new ArrayList<>(
                IntStream.range(0, ROWS / 2).map(half -> 2 * half + 1).boxed().toList());
        Collections.shuffle(odd, random);
        Map<String, Set<Integer>> planted =
                Map.of("missing", new TreeSet<>(), "changed", new TreeSet<>(), "extra", new TreeSet<>());
        for (int i = 0; i < 100; i++) {
            int id = odd.get(i);
            String row = " WHERE `id` = " + id;
            List<String> edit = EDITS.get(i / 4 % EDITS.size());
            int kind = i % 4 < 2 ? i % 4 : 2 + random.nextInt(5);
            switch (kind) {
                case 0 -> unlogged("UPDATE t SET " + edit.get(0) + " = " + edit.get(1) + row);
                case 1 -> pipeline.editCopy("UPDATE $t SET `" + edit.get(0) + "` = " + edit.get(2) + row);
                case 2 -> unlogged("INSERT INTO t (id) VALUES (" + (id + ROWS) + ")");
                case 3 -> pipeline.editCopy("DELETE FROM $t" + row);
                case 4 -> pipeline.editCopy("UPDATE $t SET _SNOWFLAKE_DELETED = TRUE" + row);
                case 5 -> unlogged("DELETE FROM t" + row);
                default -> pipeline.editCopy("INSERT INTO $t (`id`) VALUES (" + (id + ROWS) + ")");
            }
            planted.get(kind < 2 ? "changed" : kind < 5 ? "missing" : "extra")
                    .add(kind == 2 || kind == 6 ? id + ROWS : id);
        }
        List<String> before = oddRows();

        try (Traffic ignored = traffic()) {
            for (VerificationState.Action action : VerificationState.Action.values()) {
                assertThat(pipeline.compare(action, "t"))
                        .returns((long) planted.get("missing").size(), VerificationResult::missing)
                        .returns((long) planted.get("changed").size(), VerificationResult::changed)
                        .returns((long) planted.get("extra").size(), VerificationResult::extra);
                JsonNode samples = new ObjectMapper()
                        .readTree(pipeline.differences.getLast().toJson())
                        .get("sampleKeys");
                planted.forEach((kind, keys) -> assertThat(samples.get(kind)
                                .valueStream()
                                .map(key -> key.get(0).asInt()))
                        .containsExactlyElementsOf(keys.stream().limit(10).toList()));
                if (action == VerificationState.Action.REPORT) {
                    assertThat(oddRows()).containsExactlyInAnyOrderElementsOf(before);
                }
            }
            assertThat(pipeline.compare(VerificationState.Action.REPORT, "t").outcome())
                    .isEqualTo(VerificationResult.Outcome.EQUAL);
        }
        assertThat(oddRows().stream()
                        .filter(row -> !before.contains(row))
                        .map(row -> Integer.valueOf(row.split(" ")[0])))
                .as("the rows that were rewritten")
                .containsExactlyInAnyOrderElementsOf(
                        planted.values().stream().flatMap(Set::stream).toList());
        assertThat(pipeline.differences.toString()).doesNotContain("größe");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    @Tag("long")
    void withNothingPlantedItReportsNothingThroughRestartsAndRepeats(Into destination) throws Exception {
        replicateInto(destination);
        createTable();
        pipeline.repeatsBatches = true;
        try (Traffic ignored = traffic()) {
            pipeline.startComparing(VerificationState.Action.REPAIR);
            for (long rows : List.of(200L, 500L)) {
                pipeline.runUntil(() -> pipeline.verification("t").attempt() != null
                        && pipeline.verification("t").attempt().progress().rows() >= rows);
                pipeline.restart();
            }
            assertThat(pipeline.awaitResult("t").outcome()).isEqualTo(VerificationResult.Outcome.EQUAL);
        }
        assertThat(pipeline.verification("t").scanCount())
                .as("it goes on, and does not begin again")
                .isOne();
        assertThat(pipeline.differences).isEmpty();
        pipeline.assertCopied();
    }

    @Test
    void aRepairNeverGoesOverANewerChangeAndWaitsForTheMergeWindow() throws Exception {
        replicateSmallTable();
        unlogged("UPDATE t SET v = 0");
        pipeline.cron = "0 0 0 1 1 ?";
        pipeline.restart();
        pipeline.startComparing(VerificationState.Action.REPAIR);
        pipeline.runUntil(
                () -> pipeline.verification("t").isReadyAt(pipeline.state().checkpoint()));
        pipeline.execute("UPDATE t SET v = 11 WHERE id = 1; INSERT INTO t VALUES (3, 30)");
        Predicate<String> end = pipeline.server().endOfLog();
        pipeline.runUntil(() -> end.test(pipeline.state().checkpoint().label()));
        assertThat(pipeline.verification("t").lastResult()).isNull();

        pipeline.cron = "* * * * * ?";
        pipeline.restart();
        assertThat(pipeline.awaitResult("t").counts())
                .isEqualTo("2 compared, 0 missing, 1 changed, 0 extra, 1 repaired");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT count(*) FROM $.\""
                        + pipeline.tablesLike("t_JOURNAL%").getFirst() + "\""))
                .as("the reading is pruned")
                .containsExactly("0");
    }

    @ParameterizedTest
    @EnumSource
    void twinsAndRowsWithoutAKeyAreCounted(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.execute("CREATE TABLE bag (v INT); INSERT INTO bag VALUES (1), (1), (2), (NULL)");
        replicateSmallTable();
        pipeline.assertCopied();
        pipeline.editCopy("INSERT INTO $t SELECT * FROM $t WHERE `id` = 1");
        unlogged("DELETE FROM bag WHERE v = 1 LIMIT 1; INSERT INTO bag VALUES (NULL), (3)");
        pipeline.startComparing(VerificationState.Action.REPAIR);
        pipeline.runUntil(() -> pipeline.verification("bag").attempt() != null
                && pipeline.verification("bag").attempt().progress().rows() > 0);
        pipeline.execute("INSERT INTO bag VALUES (2); DELETE FROM bag WHERE v = 1");

        assertThat(pipeline.awaitResult("bag").counts())
                .isEqualTo("5 compared, 2 missing, 0 changed, 1 extra, 3 repaired");
        assertThat(pipeline.awaitResult("t").counts())
                .isEqualTo("2 compared, 0 missing, 0 changed, 1 extra, 1 repaired");
        pipeline.assertCopied();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE t ADD COLUMN late INT DEFAULT 3", "TRUNCATE t"})
    void ddlInTheMiddleOfAReadingMakesItBeginAgain(String ddl) throws Exception {
        createTable();
        pipeline.startComparing(VerificationState.Action.REPAIR);
        pipeline.runUntil(() -> pipeline.verification("t").attempt() != null
                && pipeline.verification("t").attempt().progress().rows() > 0);
        pipeline.execute(ddl);
        assertThat(pipeline.awaitResult("t").outcome()).isEqualTo(VerificationResult.Outcome.EQUAL);
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void aTableThatCannotBeComparedSaysWhyAndEndsTheRun() throws Exception {
        pipeline.names = pipeline.table("absent").toString();
        replicateSmallTable();
        unlogged("ALTER TABLE t ADD COLUMN hidden INT");
        assertThat(pipeline.compare(VerificationState.Action.REPORT, "t").problem())
                .contains("its columns or its key changed");
        assertThat(pipeline.verification("absent").lastResult().problem()).isEqualTo("it is NEW");
        assertThat(pipeline.viewState("t")).startsWith("INCREMENTAL_REPLICATION");
        assertThat(pipeline.reports).anyMatch(report -> report.contains(".t could not be compared"));
    }

    @ParameterizedTest
    @EnumSource
    void rowsThatAnIgnoredTruncateHasKeptAreNoDifferenceButLaterOnesAre(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.deletes = new DeleteRules(null, null, DeleteRule.OnTruncate.IGNORE);
        pipeline.execute("CREATE TABLE bag (v INT); INSERT INTO bag VALUES (1), (1), (2)");
        replicateSmallTable();
        pipeline.assertCopied();
        pipeline.execute("TRUNCATE t; TRUNCATE bag");
        pipeline.catchUp(pipeline.allTables());
        pipeline.execute("INSERT INTO t VALUES (3, 30), (4, 40); INSERT INTO bag VALUES (1), (3)");
        pipeline.catchUp(pipeline.allTables());
        assertThat(pipeline.compare(VerificationState.Action.REPAIR, "t").outcome())
                .isEqualTo(VerificationResult.Outcome.EQUAL);
        assertThat(pipeline.verification("bag").lastResult().outcome()).isEqualTo(VerificationResult.Outcome.EQUAL);

        unlogged("DELETE FROM t WHERE id = 4; DELETE FROM bag WHERE v = 1");

        assertThat(pipeline.compare(VerificationState.Action.REPORT, "bag").extra())
                .isOne();
        assertThat(pipeline.compare(VerificationState.Action.REPAIR, "t").extra())
                .isOne();
        assertThat(pipeline.select("SELECT `id` FROM $t WHERE NOT _SNOWFLAKE_DELETED ORDER BY 1"))
                .containsExactly("1", "2", "3");
        assertThat(pipeline.compare(VerificationState.Action.REPORT, "bag").outcome())
                .isEqualTo(VerificationResult.Outcome.EQUAL);
        assertThat(pipeline.select("SELECT `v` FROM $bag WHERE NOT _SNOWFLAKE_DELETED ORDER BY 1"))
                .containsExactly("1", "1", "2", "3");
    }

    @Test
    void aTableWhoseValuesAreMaskedFromTheConnectorIsUnchecked() throws Exception {
        intoStandIn(0);
        replicateSmallTable();
        standIn.settings.maskingPolicies.put("REPLICA.GOVERNANCE.HIDE", new Settings.MaskingPolicy("NUMBER", true));
        pipeline.editCopy("ALTER TABLE $t ALTER COLUMN `v` SET MASKING POLICY REPLICA.GOVERNANCE.HIDE");

        assertThat(pipeline.compare(VerificationState.Action.REPORT, "t").problem())
                .contains("a masking policy");
        assertThat(pipeline.look().get("health")).isEqualTo("OK");
    }

    @Test
    void eachFiringOfTheScheduleStartsARun() throws Exception {
        replicateSmallTable();
        pipeline.verifyCron = "0/30 * * * * ?";
        pipeline.restart();
        pipeline.runUntil(() -> pipeline.verification("t").scanCount() == 2);
        assertThat(VerificationFormatter.entries(pipeline.state())
                        .get(pipeline.table("t").toString()))
                .startsWith("EQUAL at ")
                .contains("2 compared, 0 missing");
    }
}
