package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.standin.Settings.Failure;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One table's failure in the destination does not stop the others. */
class TableFailureTest extends MySqlTestBase {
    @BeforeEach
    void createTables() throws Exception {
        intoStandIn(IngestionMethod.STAGED_FILES, 0);
        pipeline.execute("CREATE TABLE bad (id INT PRIMARY KEY, v INT); INSERT INTO bad VALUES (1, 1);"
                + "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1)");
    }

    private void catchUp(String... tables) throws Exception {
        pipeline.catchUp(List.of(tables).stream().map(pipeline::table).toList());
    }

    @ParameterizedTest
    @CsvSource({
        "DESCRIBE TABLE .*bad, UNHEARD_OF",
        "CREATE TABLE .*bad_JOURNAL, TIMEOUT",
        "COPY INTO .*bad_LOAD, DENIED"
    })
    void aTableThatCannotStartSaysWhyAndStartsOnceItCan(String statement, Failure failure) throws Exception {
        standIn.settings.failing.put(statement, failure);

        catchUp("t");
        pipeline.runUntil(() -> pipeline.viewState("bad").matches("(?s).*(went wrong|timeout|privileges).*"));

        standIn.settings.failing.clear();
        pipeline.pace = Duration.ofMinutes(1);
        pipeline.assertCopied();
    }

    @ParameterizedTest
    @CsvSource({
        "MERGE INTO .*bad, TIMEOUT",
        "MERGE INTO .*bad, UNHEARD_OF",
        "DESCRIBE TABLE .*bad, DENIED",
        "COPY INTO .*bad_JOURNAL, UNHEARD_OF"
    })
    void aTableWhoseChangesAreAlwaysRefusedStopsAlone(String statement, Failure failure) throws Exception {
        catchUp("bad", "t");
        pipeline.restart();
        standIn.settings.failing.put(statement, failure);
        pipeline.execute("UPDATE bad SET v = 2; UPDATE t SET v = 2");

        pipeline.assertCopied("t");

        assertThat(pipeline.viewState("bad")).doesNotStartWith("INCREMENTAL").contains("the destination refused");
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void aMergeThatTimesOutIsMadeInSmallerOnes() throws Exception {
        catchUp("bad", "t");
        long before = pipeline.state().merged().offset();
        standIn.settings.failing.put("UPDATE .*INSTALLATION", Failure.DENIED);
        for (int change = 2; change < 8; change++) {
            pipeline.execute("UPDATE bad SET v = " + change);
            pipeline.runUntilStream("binlog.position.dml", server().logEnd());
        }
        long most = (pipeline.state().checkpoint().offset() - before) / 2;
        standIn.settings.failing.clear();
        standIn.interfere(request -> {
            Matcher range =
                    Pattern.compile("^MERGE INTO .* > (\\d+) AND .* <= (\\d+)").matcher(request.text());
            standIn.settings.failing.clear();
            if (range.find() && Long.parseLong(range.group(2)) - Long.parseLong(range.group(1)) >= most) {
                standIn.settings.failing.put("MERGE", Failure.TIMEOUT);
            }
            return null;
        });

        pipeline.assertCopied();

        assertThat(pipeline.troubles).anyMatch(trouble -> trouble.contains("timeout"));
        assertThat(pipeline.snapshots("bad")).isOne();
    }

    @Test
    void aJournalThatCannotBeDroppedBlocksNoMergeAndIsDroppedLater() throws Exception {
        catchUp("bad", "t");
        standIn.settings.failing.put("DROP TABLE .*bad_JOURNAL", Failure.DENIED);
        pipeline.execute("ALTER TABLE bad ADD COLUMN w INT; UPDATE t SET v = 2");
        catchUp("bad", "t");
        pipeline.execute("UPDATE bad SET w = 3; UPDATE t SET v = 3");
        pipeline.assertCopied();
        catchUp("bad", "t");

        String generations = "SELECT count(*), count(WATERMARK) FROM REPLICA._NIFI_CDC.GENERATIONS";
        assertThat(pipeline.select(generations)).containsExactly("3 2");
        assertThat(pipeline.reports).anyMatch(line -> line.contains("could not be dropped"));

        catchUp("bad", "t");
        standIn.settings.failing.clear();
        pipeline.skip(Duration.ofHours(1));
        pipeline.execute("UPDATE t SET v = 4");
        catchUp("bad", "t");
        assertThat(pipeline.select(generations)).containsExactly("2 2");
    }

    @Test
    void tablesThatTheRoleCannotSeeAreNotTakenForDropped() throws Exception {
        catchUp("bad", "t");
        var first = pipeline.stored();
        pipeline.clearState();
        standIn.settings.owner = "FIRST_WRITER";
        standIn.settings.failing.put("DESCRIBE TABLE .*\"(bad|t)\"", Failure.NOT_AUTHORIZED);

        pipeline.runUntil(() -> !pipeline.troubles.isEmpty() || pipeline.state().checkpoint() != null);

        assertThat(pipeline.verify()).singleElement().asString().contains("FIRST_WRITER");
        standIn.settings.failing.clear();
        pipeline.restore(first);
        pipeline.execute("UPDATE t SET v = 2");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }
}
