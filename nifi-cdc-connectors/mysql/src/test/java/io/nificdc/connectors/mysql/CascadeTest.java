package io.nificdc.connectors.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.health.Condition;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.state.StateConditions;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.standin.Settings;
import io.nificdc.standin.Settings.Failure;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What foreign keys do without the log telling. */
class CascadeTest extends MySqlTestBase {
    @BeforeEach
    void createFamily() throws SQLException {
        pipeline.execute("""
                CREATE TABLE a (id INT PRIMARY KEY, Code VARCHAR(5) UNIQUE, v INT);
                CREATE TABLE b (id INT PRIMARY KEY, code VARCHAR(5), CONSTRAINT b_a FOREIGN KEY (code) REFERENCES a (Code) ON DELETE CASCADE ON UPDATE CASCADE);
                CREATE TABLE c (id INT PRIMARY KEY, b INT, boss INT, FOREIGN KEY (b) REFERENCES b (id) ON DELETE CASCADE, FOREIGN KEY (boss) REFERENCES c (id) ON DELETE SET NULL);
                INSERT INTO a WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100) SELECT n, CONCAT('k', n), 0 FROM s;
                INSERT INTO b SELECT id, code FROM a;
                INSERT INTO c SELECT id, id, NULL FROM b;
                UPDATE c SET boss = 1 WHERE id > 90""");
    }

    /** The tables that have been read again, for a comparison or a snapshot. */
    private List<String> readAgain() throws IOException {
        return pipeline.state().tables().values().stream()
                .filter(table -> table.verification().scanCount() > 0
                        || pipeline.snapshots(table.table().name()) > 1)
                .map(table -> table.table().name())
                .toList();
    }

    private void runWithoutMerging(Callable<Boolean> condition) throws Exception {
        pipeline.cron = "0 0 0 1 1 ?";
        pipeline.restart();
        pipeline.runUntil(condition);
        pipeline.cron = "* * * * * ?";
        pipeline.restart();
    }

    @ParameterizedTest
    @EnumSource
    void everyLevelArrivesInTheMergeOfItsParent(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.healBytes = 1;
        pipeline.assertCopied();
        pipeline.merges.clear();
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.assertCopied();

        assertThat(pipeline.merges)
                .singleElement()
                .satisfies(merge -> assertThat(merge.tables())
                        .extracting(Merge.Result::changedKeys)
                        .containsExactly(1L, 1L, 11L));
        assertThat(pipeline.select("SELECT `id`, `code` FROM $b WHERE _SNOWFLAKE_DELETED"))
                .containsExactly("1 k1");
        assertThat(readAgain()).isEmpty();
        assertThat(pipeline.state().tables().values())
                .allSatisfy(table -> assertThat(table.cascades()).isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void eachRowTakesTheChangesThatFallIntoItsLife(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.deletes = new DeleteRules(DeleteRule.Strategy.HARD, null, DeleteRule.OnTruncate.DELETE_ROWS);
        pipeline.repeatsBatches = true;
        pipeline.execute("""
                CREATE TABLE line (code VARCHAR(5), n INT, j JSON, PRIMARY KEY (code, n), FOREIGN KEY (code) REFERENCES a (Code) ON DELETE CASCADE ON UPDATE CASCADE);
                CREATE TABLE bag (code VARCHAR(5), n INT, j JSON, FOREIGN KEY (code, n) REFERENCES line (code, n) ON DELETE SET NULL ON UPDATE CASCADE);
                INSERT INTO line SELECT code, 1, JSON_OBJECT('id', id) FROM a;
                INSERT INTO bag SELECT line.* FROM line, a WHERE a.id < 3""");
        pipeline.assertCopied();
        pipeline.execute("""
                BEGIN;
                DELETE FROM a WHERE id = 2; INSERT INTO a VALUES (2, 'k2', 0); INSERT INTO b VALUES (2, 'k2'), (102, 'K2');
                INSERT INTO line VALUES ('k2', 1, '[]'); INSERT INTO bag VALUES ('k2', 1, '{"id": 2}');
                UPDATE b SET code = 'k4' WHERE id = 3; UPDATE b SET code = 'K3' WHERE id = 5; DELETE FROM a WHERE id = 3;
                UPDATE a SET code = 'x' WHERE id = 6; UPDATE a SET code = 'k6' WHERE id = 7; UPDATE a SET code = 'k7' WHERE id = 6;
                DELETE FROM bag WHERE code = 'k7' LIMIT 1; UPDATE a SET code = 'K7' WHERE id = 6;
                UPDATE a SET code = 'y' WHERE id = 8; DELETE FROM a WHERE id IN (8, 95); DELETE FROM a WHERE id = 1;
                SET foreign_key_checks = 0; DELETE FROM a WHERE id = 9; UPDATE a SET code = 'z' WHERE id = 10;
                COMMIT""");
        pipeline.assertCopied();

        assertThat(pipeline.select("SELECT count(*) FROM $b WHERE _SNOWFLAKE_DELETED"))
                .containsExactly("0");
        assertThat(readAgain()).isEmpty();
    }

    @Test
    void aParentNeedNotBeReplicatedNorItsRowsBeWhole() throws Exception {
        pipeline.regex = pipeline.database + "\\.[bcd]";
        pipeline.execute("""
                CREATE TABLE d (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO d SELECT id FROM a""");
        pipeline.assertCopied("b", "c", "d");
        pipeline.execute("""
                DELETE FROM a WHERE id = 1;
                SET binlog_row_image = 'MINIMAL'; UPDATE a SET v = 1; UPDATE a SET id = 200 WHERE id = 2""");
        pipeline.assertCopied("b", "c", "d");
        assertThat(readAgain()).isEmpty();

        pipeline.execute("SET binlog_row_image = 'MINIMAL'; DELETE FROM a WHERE id = 3");
        pipeline.assertCopied("b", "c", "d");
        assertThat(readAgain()).as("the log has the id, but not the code").containsExactly("b", "c");
    }

    @Test
    void aCascadeThroughATableThatIsNotReplicatedHasTheChildCompared() throws Exception {
        pipeline.regex = pipeline.database + "\\.c";
        pipeline.assertCopied("c");
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.runUntil(() -> pipeline.verification("c").drift() != null);
        assertThat(pipeline.verification("c").drift().reason()).contains("came through " + pipeline.table("b"));
        pipeline.assertCopied("c");

        assertThat(pipeline.reports)
                .anyMatch(report -> report.endsWith("99 compared, 0 missing, 10 changed, 1 extra, 11 repaired"));
        assertThat(pipeline.differences).as("it is no alarm").isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aChildWithoutAKeyIsRepairedInPlaceAtAnySize(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.regex = pipeline.database + "\\.bag";
        pipeline.execute("""
                CREATE TABLE bag (b INT, FOREIGN KEY (b) REFERENCES b (id) ON DELETE CASCADE);
                INSERT INTO bag VALUES (1), (1), (2), (2)""");
        pipeline.healBytes = 1;
        pipeline.assertCopied("bag");
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.assertCopied("bag");

        assertThat(pipeline.snapshots("bag")).isOne();
    }

    @Test
    void aMiddleTableThatLeavesBeforeTheMergeHasTheChildCompared() throws Exception {
        pipeline.assertCopied();
        pipeline.execute("DELETE FROM a WHERE id = 1");
        runWithoutMerging(() ->
                !pipeline.state().tables().get(pipeline.table("c")).cascades().isEmpty());
        pipeline.regex = pipeline.database + "\\.[ac]";
        pipeline.assertCopied("a", "c");
    }

    @ParameterizedTest
    @EnumSource
    void textThatOnlyTheSourceCanCompareHasTheChildCompared(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.execute("UPDATE a SET code = 'e' WHERE id = 1; UPDATE b SET code = 'É' WHERE id = 1");
        pipeline.assertCopied();
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.assertCopied();

        assertThat(readAgain()).containsExactly("b", "c");
    }

    @Test
    void keysOfEveryTypeAreFollowedOrCompared() throws Exception {
        Map<String, String> followed = Map.of(
                "BIGINT UNSIGNED", "18446744073709551615",
                "DECIMAL(9,2)", "1.5",
                "BINARY(4)", "'a'",
                "DATETIME(3)", "'2030-01-01 01:02:03.004'",
                "ENUM('o','p')", "'p'",
                "CHAR(3) COLLATE utf8mb4_bin", "'é'");
        Map<String, String> compared = Map.of("DATE", "'0000-00-00'", "VARCHAR(3) COLLATE utf8mb4_danish_ci", "'aa'");
        List<String> deletes = new ArrayList<>();
        for (Map<String, String> types : List.of(followed, compared)) {
            for (String type : types.keySet()) {
                String child = (types.equals(followed) ? "f" : "x") + deletes.size();
                pipeline.execute(
                        """
                        SET sql_mode = ''; CREATE TABLE p_<t> (id INT PRIMARY KEY, k <type> UNIQUE); INSERT INTO p_<t> VALUES (1, <k>);
                        CREATE TABLE <t> (id INT PRIMARY KEY, k <type>, FOREIGN KEY (k) REFERENCES p_<t> (k) ON DELETE CASCADE);
                        INSERT INTO <t> VALUES (1, <k>), (2, NULL)""".replace("<t>", child).replace("<type>", type).replace("<k>", types.get(type)));
                deletes.add("DELETE FROM p_" + child);
            }
        }
        pipeline.execute("""
                CREATE TABLE x8 (id INT PRIMARY KEY, a INT, twice INT AS (2 * a) VIRTUAL, FOREIGN KEY (a) REFERENCES a (id) ON DELETE SET NULL);
                INSERT INTO x8 (id, a) VALUES (1, 50)""");
        pipeline.assertCopied();
        pipeline.execute(String.join("; ", deletes) + "; DELETE FROM a WHERE id = 50");
        pipeline.assertCopied();

        assertThat(readAgain()).containsExactly("x6", "x7", "x8");
    }

    @Test
    void theCollationsThatTheCopyFollowsFoldOnlyTheCaseOfAscii() throws SQLException {
        String characters = "(SELECT CHAR(id + 31 USING ascii) AS c FROM a WHERE id <= 95)";
        try (Session session = pipeline.mysql.admin()) {
            session.execute("USE " + pipeline.database);
            for (String collation : session.query(
                    "SELECT COLLATION_NAME FROM information_schema.COLLATIONS WHERE COLLATION_NAME REGEXP"
                            + " '^(latin1_swedish_ci|(utf8mb[34]|latin1|ascii)_(general|unicode|unicode_520|0900)(_a[is])?_c[is])$'",
                    row -> row.getString(1))) {
                String text =
                        "CONVERT(CONCAT(x.c, y.c, '0') USING " + collation.split("_")[0] + ") COLLATE " + collation;
                assertThat(session.queryLong("SELECT count(DISTINCT " + text + ") FROM " + characters + " AS x, "
                                + characters + " AS y"))
                        .as(collation)
                        .isEqualTo(collation.endsWith("_ci") ? 69 * 69 : 95 * 95);
            }
        }
    }

    @Test
    void anExcludedKeyReachesNoBatch() throws Exception {
        pipeline.rules = new ColumnRules("{schemaPattern: '.*', table: 'a', excluded: ['Code']}", null);
        pipeline.execute("INSERT INTO a VALUES (101, 'hush!', 0)");
        pipeline.inBetween = batch -> {
            assertThat(new String(batch, ISO_8859_1)).doesNotContain("hush!");
            return batch;
        };
        pipeline.assertCopied("b", "c");
        pipeline.execute("DELETE FROM a WHERE id IN (1, 101)");
        pipeline.assertCopied("b", "c");

        assertThat(readAgain()).containsExactly("b", "c");
    }

    @Test
    void aMaskedChildIsComparedSoThatNoMaskIsCopied() throws Exception {
        intoStandIn(0);
        pipeline.assertCopied();
        standIn.settings.maskingPolicies.put("GOV.POLICIES.HIDE", new Settings.MaskingPolicy("NUMBER", false));
        pipeline.editCopy("ALTER TABLE $c ALTER COLUMN `boss` SET MASKING POLICY GOV.POLICIES.HIDE");
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.assertCopied();

        assertThat(readAgain()).containsExactly("c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cascadesThatTimeOutAreGivenUpOnlyInTheSmallestMerge(boolean smallerOnesFit) throws Exception {
        intoStandIn(0);
        pipeline.regex = pipeline.database + "\\.[ab]";
        pipeline.assertCopied("a", "b");
        long before = pipeline.state().merged().offset();
        standIn.settings.failing.put("UPDATE .*INSTALLATION", Failure.DENIED);
        for (int id = 1; id <= 4; id++) {
            pipeline.execute("DELETE FROM a WHERE id = " + id);
            pipeline.runUntilStream("binlog.position.dml", server().logEnd());
        }
        long most = smallerOnesFit ? pipeline.state().checkpoint().offset() - before : 0;
        standIn.settings.failing.clear();
        standIn.interfere(request -> {
            Matcher range = Pattern.compile("^INSERT INTO .* > (\\d+) AND \\S+ <= (\\d+).*_CDC_END")
                    .matcher(request.text());
            standIn.settings.failing.clear();
            if (range.find() && Long.parseLong(range.group(2)) - Long.parseLong(range.group(1)) >= most) {
                standIn.settings.failing.put("INSERT", Failure.TIMEOUT);
            }
            return null;
        });
        pipeline.assertCopied("a", "b");

        assertThat(pipeline.troubles).anyMatch(trouble -> trouble.contains("timeout"));
        assertThat(readAgain()).isEqualTo(smallerOnesFit ? List.of() : List.of("b"));
    }

    @Test
    void aChildInItsSnapshotTakesTheCascadesOfThatTime() throws Exception {
        pipeline.regex = pipeline.database + "\\.b";
        pipeline.chunkRows = 5;
        pipeline.runUntil(() -> pipeline.viewState("b").startsWith("SNAPSHOT_REPLICATION")
                && pipeline.state().tables().get(pipeline.table("b")).snapshot().rows() > 0);
        pipeline.execute("DELETE FROM a WHERE id IN (1, 99)");
        pipeline.assertCopied("b");

        assertThat(readAgain()).isEmpty();
    }

    @Test
    void aRepairIsRightAlthoughACascadeMeetsItsWrongRows() throws Exception {
        pipeline.chunkRows = 5;
        pipeline.assertCopied();
        pipeline.editCopy("UPDATE $c SET `b` = 77 WHERE `id` = 91");
        pipeline.editCopy("UPDATE $b SET `code` = 'k77' WHERE `id` = 2");
        pipeline.startComparing(VerificationState.Action.REPAIR);
        pipeline.runUntil(() -> pipeline.verification("b").attempt() != null
                && pipeline.verification("b").attempt().progress().rows() > 0);
        pipeline.execute("DELETE FROM a WHERE id IN (1, 2)");
        pipeline.awaitResult("b");

        pipeline.assertCopied();
    }

    @Test
    void aComparisonThatCascadesMeetFindsNoDifference() throws Exception {
        pipeline.chunkRows = 5;
        pipeline.assertCopied();
        pipeline.startComparing(VerificationState.Action.REPAIR);
        AtomicInteger id = new AtomicInteger();
        pipeline.runUntil(() -> {
            pipeline.execute("DELETE FROM a WHERE id = " + id.incrementAndGet());
            return pipeline.verification("c").lastResult() != null;
        });
        pipeline.assertCopied();

        assertThat(pipeline.differences).isEmpty();
        assertThat(pipeline.verification("c").scanCount()).isOne();
    }

    @Test
    void aDeleteThatIsLoggedAsAStatementCascadesToo() throws Exception {
        pipeline.assertCopied();
        pipeline.execute(
                "SET SESSION binlog_format = 'STATEMENT'; DELETE FROM a WHERE id = 5; SET SESSION binlog_format = 'ROW'");
        pipeline.assertCopied();
    }

    @Test
    void aKeyCountsFromItsAdditionAndAcrossOtherDdl() throws Exception {
        pipeline.execute("CREATE TABLE d (id INT PRIMARY KEY); INSERT INTO d VALUES (5), (6), (7)");
        pipeline.assertCopied();
        pipeline.execute("UPDATE a SET v = 1");
        pipeline.catchUp(List.of());
        pipeline.execute("""
                ALTER TABLE d ADD FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE; DELETE FROM a WHERE id = 5;
                ALTER TABLE c ADD note INT DEFAULT 3; DELETE FROM a WHERE id = 1; ALTER TABLE b ADD note INT FIRST; DELETE FROM a WHERE id = 6""");
        pipeline.assertCopied();

        assertThat(readAgain()).isEmpty();
    }

    @Test
    void aKeyThatIsAddedInTheBacklogDoesNotCountBefore() throws Exception {
        pipeline.execute("CREATE TABLE d (id INT PRIMARY KEY); INSERT INTO d VALUES (5), (6)");
        pipeline.assertCopied();
        pipeline.execute("""
                DELETE FROM a WHERE id = 5; INSERT INTO a VALUES (5, NULL, 0);
                ALTER TABLE d ADD FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE""");
        pipeline.assertCopied();

        assertThat(readAgain()).containsExactly("d");
    }

    @Test
    void aKeyThatIsDroppedInTheBacklogHasCountedAlsoIfAnotherReaderMeetsTheDrop() throws Exception {
        pipeline.assertCopied();
        pipeline.execute("DELETE FROM a WHERE id = 1");
        String afterDelete = pipeline.mysql.logEnd();
        pipeline.execute("ALTER TABLE b DROP FOREIGN KEY b_a");
        List<TableId> suspecting = new ArrayList<>();
        ChangeSink sink = (ChangeSink) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ChangeSink.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("compare")) {
                        @SuppressWarnings("unchecked")
                        Predicate<TableId> tables = (Predicate<TableId>) arguments[0];
                        pipeline.allTables().stream().filter(tables).forEach(suspecting::add);
                    }
                    return method.getReturnType() == boolean.class ? false : null;
                });
        Position position = pipeline.state().checkpoint();
        for (String end : List.of(afterDelete, pipeline.mysql.logEnd())) {
            try (Source source = pipeline.source();
                    ChangeStream stream = source.log().open(position, Map.of(pipeline.table("b"), List.of()))) {
                while (!stream.lastCommit().label().equals(end)) {
                    assertThat(stream.poll(sink, 10_000)).isTrue();
                }
                position = stream.lastCommit();
            }
        }

        assertThat(suspecting).containsExactly(pipeline.table("b"));
        pipeline.assertCopied();
    }

    @Test
    void aParentThatTheLoginMayNotSeeCascadesAndBringsAWarning() throws Exception {
        String user = "narrow_" + pipeline.database;
        pipeline.execute(
                "CREATE USER " + user + " IDENTIFIED BY 'x'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "
                        + user + "; GRANT SELECT ON b TO " + user);
        pipeline.login = new MySqlLogin(server().url(), user, "x");
        pipeline.assertCopied("b");
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.assertCopied("b");

        assertThat(readAgain()).isEmpty();
        assertThat(pipeline.viewState("b")).contains("GRANT SELECT ON `" + pipeline.database + "`.`a`");
    }

    @Test
    void aHiddenMiddleTableShowsInHealthUntilTheAdvisedGrantHasMendedTheChild() throws Exception {
        String user = "narrow_" + pipeline.database;
        pipeline.execute(
                "CREATE USER " + user + " IDENTIFIED BY 'x'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "
                        + user + "; GRANT SELECT ON c TO " + user + "; GRANT SELECT ON a TO " + user);
        pipeline.login = new MySqlLogin(server().url(), user, "x");
        pipeline.regex = pipeline.database + "\\.c";
        pipeline.assertCopied("c");
        pipeline.execute("DELETE FROM a WHERE id = 1");
        pipeline.catchUp(List.of(pipeline.table("c")));
        assertThat(StateConditions.of(pipeline.state(), Set.of()))
                .singleElement()
                .satisfies(condition -> assertThat(condition.toString())
                        .contains("PARTIAL", "GRANT SELECT ON `" + pipeline.database + "`.`b`"));

        pipeline.execute("GRANT SELECT ON b TO " + user);
        pipeline.skip(Duration.ofMinutes(1));
        pipeline.runUntil(() -> pipeline.verification("c").scanCount() > 0);
        pipeline.assertCopied("c");
        pipeline.execute("DELETE FROM a WHERE id = 2");
        pipeline.assertCopied("c");

        assertThat(StateConditions.of(pipeline.state(), Set.of())).isEmpty();

        pipeline.execute("REVOKE SELECT ON b FROM " + user);
        pipeline.pace = Duration.ofSeconds(20);
        pipeline.runUntil(() -> StateConditions.of(pipeline.state(), Set.of()).stream()
                .anyMatch(condition -> condition.kind() == Condition.Kind.PARTIAL));
    }

    @ParameterizedTest
    @EnumSource
    void rowsThatAnIgnoredTruncateHasKeptOutlastCascadesDefaultsAndRepairs(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.deletes = new DeleteRules(null, null, DeleteRule.OnTruncate.IGNORE);
        pipeline.regex = pipeline.database + "\\.(d|bag)";
        pipeline.execute("""
                CREATE TABLE d (id INT PRIMARY KEY, a INT, FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE);
                CREATE TABLE bag (a INT, FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE);
                INSERT INTO d VALUES (1, 1), (2, 2); INSERT INTO bag VALUES (1)""");
        pipeline.assertCopied("d", "bag");
        for (String step : List.of(
                "INSERT INTO d VALUES (3, 1); TRUNCATE d; INSERT INTO d VALUES (2, 2), (4, 1); TRUNCATE bag; INSERT INTO bag VALUES (1)",
                "ALTER TABLE d ADD late INT DEFAULT 3",
                "DELETE FROM a WHERE id = 1",
                "SET sql_log_bin = 0; DELETE FROM d WHERE id = 2; SET sql_log_bin = 1")) {
            pipeline.execute(step);
            pipeline.catchUp(List.of(pipeline.table("d"), pipeline.table("bag")));
        }

        assertThat(pipeline.compare(VerificationState.Action.REPAIR, "d").extra())
                .isOne();
        assertThat(pipeline.awaitResult("bag").differences()).isZero();
        assertThat(pipeline.select("SELECT `id` FROM $d WHERE NOT _SNOWFLAKE_DELETED ORDER BY 1"))
                .containsExactly("1", "3");
        assertThat(pipeline.select("SELECT `a` FROM $bag WHERE NOT _SNOWFLAKE_DELETED"))
                .containsExactly("1");
    }

    @Test
    void aTruncatedChildIsNotBroughtBack() throws Exception {
        pipeline.assertCopied();
        pipeline.execute("TRUNCATE c; INSERT INTO c VALUES (1, 1, NULL); DELETE FROM a WHERE id = 1");
        pipeline.assertCopied();
    }

    @Test
    @Tag("long")
    void aFewDeletesCostNothingOfALargeChild() throws Exception {
        pipeline.chunkRows = 250_000;
        pipeline.execute("""
                CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent SELECT (x.id - 1) * 100 + y.id FROM a AS x, a AS y;
                CREATE TABLE child (id INT PRIMARY KEY, parent INT, note VARCHAR(20), FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
                SET foreign_key_checks = 0;
                INSERT INTO child SELECT p.id * 100 + a.id, p.id, 'some text' FROM parent AS p STRAIGHT_JOIN a ORDER BY 1""");
        List<TableId> tables = List.of(pipeline.table("parent"), pipeline.table("child"));
        pipeline.catchUp(tables);
        long sentBefore = rowsSent();
        long slowest = 0;
        for (int deleted = 1; deleted <= 24; deleted++) {
            pipeline.merges.clear();
            pipeline.execute("DELETE FROM parent WHERE id = " + 400 * deleted);
            long began = System.nanoTime();
            pipeline.runUntil(() -> !pipeline.merges.isEmpty());
            slowest = Math.max(slowest, System.nanoTime() - began);
            assertThat(pipeline.merges.getFirst().tables())
                    .extracting(Merge.Result::rows)
                    .containsExactly(1_000_000L - 100L * deleted, 10_000L - deleted);
        }
        long sent = rowsSent() - sentBefore;
        System.out.println(
                "The source sent " + sent + " rows, and the slowest cascade took " + Duration.ofNanos(slowest));

        assertThat(sent).isLessThan(2400);
        assertThat(readAgain()).isEmpty();
        assertThat(pipeline.select("SELECT count(*), max(`parent` % 400) FROM $child WHERE _SNOWFLAKE_DELETED"))
                .containsExactly("2400 0");
    }

    private long rowsSent() throws SQLException {
        try (Session session = pipeline.mysql.admin()) {
            return session.queryLong(
                    "SELECT SUM(SUM_ROWS_SENT) FROM performance_schema.events_statements_summary_by_user_by_event_name WHERE USER = ?",
                    LocalMySql.USER);
        }
    }
}
