package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.engine.rules.ColumnRules;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a filter keeps out stays out. */
@Tag("essential")
class ColumnFilterTest extends PrivacyFixture {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "excluded: ['SSN']",
                "included: ['id', 'note']",
                "excludedPattern: 's.*'",
                "includedPattern: 'id|.*n.*', excluded: 'ssn'"
            })
    void excludedValuesReachNoBatchAndAReleasedColumnIsBackfilled(String filter) throws Exception {
        replicatePeople(filter);
        pipeline.execute(
                "INSERT INTO t VALUES (3, 's3cr3t', 'three'); UPDATE t SET note = 'new' WHERE id = 1; ALTER TABLE t MODIFY ssn CHAR(8)");
        catchUp();
        assertSecretNeverLeftTheSource();
        assertThat(pipeline.select("SELECT `id`, `note` FROM $t ORDER BY 1"))
                .containsExactly("1 new", "2 two", "3 three");
        assertThat(pipeline.snapshots("t")).isOne();
        filter("released: ['ssn']");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("column ssn is no longer excluded"));
        pipeline.assertCopied();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            tax  | ALTER TABLE t RENAME COLUMN ssn TO tax
            note | ALTER TABLE t RENAME COLUMN ssn TO note, RENAME COLUMN note TO ssn
            tax  | ALTER TABLE t CHANGE ssn tax TEXT FIRST, ADD ssn INT, ADD at DATETIME DEFAULT NOW()
            note | ALTER TABLE t ADD at DATETIME DEFAULT NOW(); ALTER TABLE t CHANGE ssn note TEXT AFTER ssn, CHANGE note ssn TEXT
            tax  | CREATE TABLE u (id INT PRIMARY KEY, note TEXT, tax TEXT) SELECT id, note, ssn tax FROM t; RENAME TABLE t TO old, u TO t; DROP TABLE old
            tax  | CREATE TABLE u (id INT PRIMARY KEY, tax TEXT, note TEXT, ssn TEXT) SELECT id, ssn tax, note, '' ssn FROM t; DROP TABLE t; RENAME TABLE u TO t
            """)
    void anExcludedColumnStaysOutUnderAnyName(String name, String script) throws Exception {
        replicatePeople("excluded: ['ssn']");
        pipeline.execute(script + "; INSERT INTO t (id, " + name + ") VALUES (3, 's3cr3t')");
        catchUp();
        assertSecretNeverLeftTheSource();
        assertThat(pipeline.viewState("t")).contains("column " + name + " is held back, as it may be the excluded ssn");
        filter("excluded: ['ssn', 'other'], optional: true");
        pipeline.execute("ALTER TABLE t ADD later DATETIME DEFAULT NOW()");
        catchUp();
        assertSecretNeverLeftTheSource();
        assertThat(pipeline.select("SELECT count(`later`) FROM $t")).containsExactly("3");
        filter("excluded: ['ssn'], released: ['" + name + "']");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("no longer excluded"));
        catchUp();
        assertThat(holdingTheSecret()).containsExactly("t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RENAME TABLE t TO $", "CREATE TABLE $ SELECT id, ssn AS tax FROM t"})
    void aTableThatMayBeACopyOfAFilteredOneWaitsForAFilterOfItsOwn(String script) throws Exception {
        String name = script.startsWith("RENAME") ? "people" : "_t_gho";
        replicatePeople("excluded: ['ssn']");
        pipeline.execute(script.replace("$", name));
        pipeline.runUntil(() -> pipeline.viewState(name).contains("it may be a copy of " + pipeline.table("t")));
        pipeline.restart();
        pipeline.rules = new ColumnRules(
                "{schemaPattern: '.*', tablePattern: '.*', excluded: ['ssn', 'tax'], optional: true}", null);
        pipeline.catchUp(List.of(pipeline.table(name)));
        assertSecretNeverLeftTheSource();
    }

    @Test
    void aUniqueIndexOnAnExcludedColumnIsNoKeyAndUpdatesOfThatAloneCostNothing() throws Exception {
        filter("excluded: ['ssn']");
        pipeline.execute(
                "CREATE TABLE t (ssn CHAR(7) NOT NULL UNIQUE, n INT); INSERT INTO t VALUES ('s3cr3t1', 1), ('s3cr3t2', 1)");
        catchUp();
        pipeline.execute(
                "INSERT INTO t VALUES ('s3cr3t3', 1); DELETE FROM t WHERE ssn = 's3cr3t1'; UPDATE t SET ssn = 's3cr3t4' WHERE ssn = 's3cr3t2'");
        catchUp();
        assertThat(pipeline.select("SELECT `n` FROM $t WHERE NOT _SNOWFLAKE_DELETED"))
                .containsExactly("1", "1");
        assertThat(holdingTheSecret()).isEmpty();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{schema: '$', table: 't', excluded: []}"})
    void anExclusionOutlivesItsEntryAndTheConnector(String later) throws Exception {
        replicatePeople("excluded: ['ssn']");
        filters(later);
        pipeline.execute("INSERT INTO t VALUES (3, 's3cr3t', 'three')");
        catchUp();
        assertThat(pipeline.viewState("t")).contains("stays out: ssn", "released");
        assertThat(health()).isEqualTo("OK");

        reinstall();
        pipeline.execute(
                "ALTER TABLE t DROP ssn; ALTER TABLE t ADD ssn TEXT; INSERT INTO t VALUES (4, 'four', 's3cr3t')");
        catchUp();
        assertSecretNeverLeftTheSource();
        assertThat(pipeline.select("SELECT count(`note`) FROM $t")).containsExactly("4");
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void anExclusionOutlivesAStartAfresh() throws Exception {
        replicatePeople("excluded: ['ssn']");
        filter("");
        pipeline.clearState();
        pipeline.editCopy("DROP TABLE $t");
        catchUp();
        assertSecretNeverLeftTheSource();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]"})
    void aLostEntryCoversColumnsAndTablesThatComeLater(String later) throws Exception {
        filters("{schema: '$', tablePattern: '.*', excludedPattern: 'ss.*'}");
        createPeople();
        catchUp();
        filters(later);
        pipeline.execute(
                "ALTER TABLE t ADD ss2 CHAR(6) DEFAULT 's3cr3t'; CREATE TABLE u (k INT PRIMARY KEY, ss3 TEXT) SELECT 1 k, 's3cr3t' ss3");
        pipeline.catchUp(pipeline.allTables());
        assertSecretNeverLeftTheSource();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tablePattern: '.*'", "table: 't'"})
    void exclusionsAddUp(String selection) throws Exception {
        filters("[{schema: '$', " + selection + ", excluded: ['ssn']}, " + entry("excluded: ['password']") + "]");
        createPeople();
        pipeline.execute("ALTER TABLE t ADD password CHAR(6) DEFAULT 's3cr3t'");
        catchUp();
        assertSecretNeverLeftTheSource();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t RENAME COLUMN ssn TO tax | DO 0
            DO 0 | ALTER TABLE t RENAME COLUMN ssn TO tax
            DO 0 | ALTER TABLE t DROP note; ALTER TABLE t RENAME COLUMN ssn TO note
            """)
    void aRenamedColumnStaysOutWhenItsTableLeavesTheListAndReturns(String before, String meanwhile) throws Exception {
        replicatePeople("excluded: ['ssn']");
        pipeline.execute(before);
        catchUp();
        select("other");
        pipeline.execute(meanwhile);
        settle();
        assertThat(pipeline.viewState("t")).isEmpty();

        select("t");
        catchUp();
        assertThat(pipeline.viewState("t")).contains("is held back, as it may be the excluded ssn");
        assertSecretNeverLeftTheSource();
    }

    @Test
    void aRenamedTableWaitsAlthoughItsOldNameHasLeftTheList() throws Exception {
        replicatePeople("excluded: ['ssn']");
        pipeline.execute("RENAME TABLE t TO people");
        filters("{schema: '$', tablePattern: '.*', excluded: ['note']}");
        select("people");
        awaitWaiting("people", "it may be a copy of " + pipeline.table("t"));
        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains("it may be a copy of"));
        assertSecretNeverLeftTheSource();
    }

    @Test
    void aFilterThatIsLostDuringASnapshotDoesNotStartItAgain() throws Exception {
        filter("excluded: ['ssn']");
        createPeople();
        pipeline.chunkRows = 1;
        pipeline.runUntil(() -> pipeline.viewState("t").startsWith("SNAPSHOT"));
        filter("");
        catchUp();
        assertThat(pipeline.snapshots("t")).isOne();
        assertSecretNeverLeftTheSource();
    }
}
