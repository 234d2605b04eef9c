package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.rules.HardDeletes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Logical keys and hard deletes. */
class RulesTest extends PrivacyFixture {
    private void key(String columns) {
        pipeline.restart();
        pipeline.rules = new ColumnRules(null, entry("logicalKey: [" + columns + "]"));
    }

    private void deletes(DeleteRule.Strategy usual, String json) {
        pipeline.restart();
        pipeline.deletes = new DeleteRules(usual, json, DeleteRule.OnTruncate.DELETE_ROWS);
    }

    private long keptAfterADelete() throws Exception {
        pipeline.execute("INSERT INTO t VALUES (9, 's3cr3t', 'nine'); DELETE FROM t WHERE id = 9");
        catchUp();
        return Long.parseLong(pipeline.select("SELECT count(*) FROM $t WHERE _SNOWFLAKE_DELETED")
                .getFirst());
    }

    @Test
    void hardDeletesStayUntilASettingSaysSoft() throws Exception {
        deletes(DeleteRule.Strategy.HARD, null);
        replicatePeople("");
        deletes(null, null);
        assertThat(keptAfterADelete()).isZero();
        assertThat(pipeline.reports).anyMatch(line -> line.contains("Delete Strategy is empty, so deletes stay Hard"));
        deletes(DeleteRule.Strategy.SOFT, null);
        assertThat(keptAfterADelete()).isOne();

        deletes(DeleteRule.Strategy.SOFT, entry("strategy: 'Hard'"));
        assertThat(keptAfterADelete()).isZero();
        deletes(DeleteRule.Strategy.SOFT, "{schemaPattern: '.*', tablePattern: '.*', strategy: 'Soft'}");
        reinstall();
        assertThat(keptAfterADelete()).isZero();
        deletes(null, entry("strategy: 'Soft'"));
        assertThat(keptAfterADelete()).isOne();
    }

    @Test
    void aTableThatWasExceptedFromHardDeletesKeepsItsRowsWhenTheSettingIsLost() throws Exception {
        deletes(
                null,
                "[{schemaPattern: '.*', tablePattern: '.*', strategy: 'Hard'}, " + entry("strategy: 'Soft'") + "]");
        replicatePeople("");
        deletes(null, null);
        assertThat(keptAfterADelete()).isOne();
    }

    @Test
    void hardDeletesReachATableThatIsOffTheListAndItsArchive() throws Exception {
        replicatePeople("");
        assertThat(keptAfterADelete()).isOne();
        archive();
        select("other");
        deletes(DeleteRule.Strategy.HARD, null);
        assertThat(pipeline.deletes.check(List.of(), Set.of(pipeline.table("t")), HardDeletes.NONE))
                .singleElement()
                .matches(check -> check.explanation().endsWith("archives of " + pipeline.table("t") + "."));
        settle();
        assertThat(pipeline.select("SELECT `note` FROM $t UNION ALL SELECT `note` FROM $t_ARCHIVE_7 ORDER BY 1"))
                .containsExactly("one", "one", "two", "two");
    }

    @ParameterizedTest
    @EnumSource
    void aHardDeleteLeavesTheValueInNoTableAndOtherTablesSoft(Into destination) throws Exception {
        replicateInto(destination);
        pipeline.deletes = new DeleteRules(
                DeleteRule.Strategy.HARD,
                "{schemaPattern: '.*', table: 'soft', strategy: 'soft'}",
                DeleteRule.OnTruncate.DELETE_ROWS);
        List<String> hard = List.of("keyed", "bare", "emptied", "healed");
        for (String table : Stream.concat(hard.stream(), Stream.of("soft")).toList()) {
            pipeline.execute("CREATE TABLE " + table + " (id INT " + (table.equals("bare") ? "" : "PRIMARY KEY")
                    + ", v TEXT); INSERT INTO " + table + " VALUES (1, 's3cr3t'), (2, 'kept')");
        }
        pipeline.assertCopied();
        pipeline.execute("""
                INSERT INTO keyed VALUES (3, 's3cr3t'); UPDATE keyed SET id = 4 WHERE id = 1; ALTER TABLE keyed DROP v; DELETE FROM keyed WHERE id > 2;
                UPDATE bare SET v = 'other'; TRUNCATE emptied; DELETE FROM soft WHERE id = 1;
                SET binlog_row_image = MINIMAL; DELETE FROM healed WHERE id = 1""");
        pipeline.assertCopied();
        assertThat(holdingTheSecret())
                .as("a journal with soft deletes may be pruned later")
                .contains("soft")
                .allMatch(table -> table.startsWith("soft"));
    }

    @Test
    void aLogicalKeyTakesThePlaceOfThePrimaryOneAndFollowsARename() throws Exception {
        pipeline.chunkRows = 1;
        key("'CODE'");
        pipeline.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, code CHAR(1) NOT NULL, UNIQUE u (code)); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        pipeline.assertCopied();
        pipeline.execute(
                "UPDATE t SET id = 3 WHERE id = 1; ALTER TABLE t RENAME COLUMN code TO label; UPDATE t SET id = 4 WHERE id = 2");
        pipeline.assertCopied();
        assertThat(pipeline.select("SELECT `id`, `label` FROM $t ORDER BY 1")).containsExactly("3 a", "4 b");
        assertThat(pipeline.viewState("t")).isEqualTo("INCREMENTAL_REPLICATION 2 rows");
        pipeline.execute("ALTER TABLE t DROP INDEX u, MODIFY label CHAR(1) NULL");
        pipeline.assertCopied();
        assertThat(pipeline.viewState("t")).contains("no index makes its logical key unique");
        pipeline.execute("INSERT INTO t VALUES (5, NULL)");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("key column label holds a NULL"));
    }

    @Test
    void aLogicalKeyThatCannotWorkSaysWhyUntilItIsMended() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (a INT NOT NULL, b INT NOT NULL, c INT); INSERT INTO t VALUES (1, 1, 1), (1, 2, 2)");
        for (Map.Entry<String, String> fault : List.of(
                Map.entry("'x'", "NEW.*the column x, which it does not have.*"),
                Map.entry("'c'", "NEW.*the column c, which may be NULL.*"),
                Map.entry("'a'", "FAILED.*rows share a key.*"))) {
            key(fault.getKey());
            pipeline.runUntil(() -> pipeline.viewState("t").matches(fault.getValue()));
        }
        key("'a', 'b'");
        pipeline.assertCopied();
        pipeline.execute("UPDATE t SET c = 0");
        pipeline.assertCopied();
        assertThat(pipeline.select("SELECT count(*) FROM $t")).containsExactly("2");
    }

    @Test
    void aKeyOrDeleteEntryForNoTableIsNamed() throws Exception {
        String slip = "[{'schema': '" + pipeline.database + "', 'table': 'T', %s}]";
        pipeline.rules = new ColumnRules(null, slip.formatted("'logicalKey': ['v']"));
        pipeline.deletes = new DeleteRules(
                DeleteRule.Strategy.SOFT, slip.formatted("'strategy': 'Hard'"), DeleteRule.OnTruncate.DELETE_ROWS);
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        pipeline.runUntil(() -> pipeline.look().get("health").contains("Table Delete Strategy JSON has entries"));
        assertThat(pipeline.reports).anyMatch(line -> line.startsWith("Table Key Configuration JSON has entries"));
        assertThat(pipeline.verify()).singleElement().asString().contains("match no replicated table");
    }

    @Test
    void aSoftEntryThatWasThereAllAlongDoesNotLiftAHardOneThatGoes() throws Exception {
        String soft = "{schemaPattern: '.*', tablePattern: '.*', strategy: 'Soft'}";
        deletes(null, "[" + soft + ", {schemaPattern: '.*', tablePattern: 't.*', strategy: 'Hard'}]");
        replicatePeople("");
        deletes(null, soft);
        assertThat(keptAfterADelete()).isZero();
    }
}
