package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.engine.rules.ColumnRules;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter that does not fit holds back what it may have meant, and nothing else. */
class FilterMismatchTest extends PrivacyFixture {
    private void createTables() throws Exception {
        createPeople();
        pipeline.execute("CREATE TABLE orders (k INT PRIMARY KEY, total INT); INSERT INTO orders VALUES (1, 1)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            schema: '$', table: 't', excluded: ['snn']                 | did you mean ssn?
            schema: '$', table: 't', excluded: ['snn'], optional: true | did you mean ssn?
            schema: '$', table: 't', excluded: ['social']              | names the column social, which this table does not have
            schema: '$', table: 't', included: ['id', 'ntoe']          | did you mean note?
            schema: '$', tablePattern: '.*', excluded: ['snn']         | did you mean ssn?
            schema: '$', table: 'T', excluded: ['social']              | matches no replicated table; did you mean
            schema: 'elsewhere', table: 't', excluded: ['social']      | matches no replicated table; did you mean
            schema: '$', table: 'people', excluded: ['ssn']            | this one has the column ssn
            schema: '$', table: 't', excluded: ['id', 'ssn']           | its key column id is excluded
            schema: '$', table: 't', included: ['note']                | its key column id is excluded
            """)
    void theTableWaitsUntilTheEntryIsCorrected(String entry, String reason) throws Exception {
        filters("{" + entry + "}");
        createTables();
        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains(reason));
        awaitWaiting("t", reason);
        assertThat(health()).contains(reason);
        pipeline.catchUp(List.of(pipeline.table("orders")));

        filter("");
        settle();
        assertThat(pipeline.viewState("t")).startsWith("NEW").contains(reason);

        filter("excluded: ['ssn']");
        catchUp();
        assertSecretNeverLeftTheSource();
        assertThat(pipeline.select("SELECT `id`, `note` FROM $t ORDER BY 1")).containsExactly("1 one", "2 two");
        assertThat(pipeline.verify()).isEmpty();
        assertThat(health()).isEqualTo("OK");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "schema: '$', tablePattern: '.*', excluded: ['ssn']",
                "schema: '$', tablePattern: '.*', excluded: ['ssn', 'password'], optional: true",
                "schema: '$', table: 't', excluded: ['ssn']}, {schema: '$', table: 'order', excluded: ['total'], optional: true"
            })
    void theseHoldNothing(String entry) throws Exception {
        filters("[{" + entry + "}]");
        createTables();
        assertThat(pipeline.verify()).isEmpty();
        pipeline.catchUp(pipeline.allTables());
        assertThat(health()).isEqualTo("OK");
        assertSecretNeverLeftTheSource();
    }

    @Test
    void aPatternEntryWhoseColumnNoTableHasHoldsThemAll() throws Exception {
        filters("{schema: '$', tablePattern: '.*', excluded: ['social']}");
        createTables();
        awaitWaiting("t", "names the column social");
        awaitWaiting("orders", "names the column social");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            excluded: ['snn']                        | did you mean ssn?
            included: ['id', 'ntoe'], purge: true    | did you mean note?
            excluded: ['id']                         | its key column id is excluded
            """)
    void aTableThatReplicatesStopsBeforeItReadsAnotherRowAndLosesNoColumn(String fields, String reason)
            throws Exception {
        replicatePeople("");
        pipeline.healBytes = 0;
        filter(fields);
        batches.clear();
        pipeline.execute("INSERT INTO t VALUES (3, 's3cr3t', 'three')");
        awaitWaiting("t", reason);
        settle();
        assertThat(batches).isEmpty();
        assertThat(pipeline.select("SELECT `id`, `note` FROM $t ORDER BY 1")).containsExactly("1 one", "2 two");

        filter("excluded: ['ssn']");
        catchUp();
        settle();
        assertThat(pipeline.select("SELECT count(`note`) FROM $t")).containsExactly("3");
        assertThat(holdingTheSecret()).isEmpty();
    }

    @Test
    void anEntryForNoTableStopsAFirstSnapshotButNoTableThatIsCopied() throws Exception {
        replicatePeople("");
        pipeline.chunkRows = 1;
        pipeline.restart();
        pipeline.execute("CREATE TABLE cards (k INT PRIMARY KEY, ssn TEXT) SELECT id k, ssn FROM t");
        pipeline.runUntil(() -> pipeline.viewState("cards").startsWith("SNAPSHOT"));

        filters("{schema: '$', table: 'Cards', excluded: ['ssn']}");
        awaitWaiting("cards", "did you mean " + pipeline.table("cards"));
        settle();
        assertThat(holdingTheSecret()).containsExactly("t");
        assertThat(pipeline.viewState("t")).startsWith("INCREMENTAL");
        assertThat(health()).contains("No replicated table matches the entry for " + pipeline.table("Cards"));
    }

    @Test
    void aColumnThatTheTableOnceHadHoldsNothing() throws Exception {
        replicatePeople("included: ['id', 'note']");
        pipeline.execute("ALTER TABLE t DROP ssn, DROP note");
        catchUp();
        filter("included: ['id', 'note'], excluded: ['ssn']");
        pipeline.execute("ALTER TABLE t MODIFY id CHAR(1)");
        catchUp();
        assertThat(pipeline.snapshots("t")).isEqualTo(2);
    }

    @Test
    void anotherKeyLetsATableWithAnExcludedPrimaryKeyStart() throws Exception {
        filter("excluded: ['ssn']");
        pipeline.execute(
                "CREATE TABLE t (ssn CHAR(6) PRIMARY KEY, n INT NOT NULL UNIQUE); INSERT INTO t VALUES ('s3cr3t', 1)");
        awaitWaiting("t", "Name another key in Table Key Configuration JSON");
        pipeline.restart();
        pipeline.rules = new ColumnRules(entry("excluded: ['ssn']"), entry("logicalKey: ['n']"));
        catchUp();
        assertSecretNeverLeftTheSource();
    }
}
