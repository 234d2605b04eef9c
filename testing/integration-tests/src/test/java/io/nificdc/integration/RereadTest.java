package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.Binlogs;
import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.state.SnapshotRequests;
import io.nificdc.engine.stream.StartSettings;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RereadTest extends MySqlTestBase {
    @Override
    public LocalMySql server() {
        return SharedMySql.withDisposableLog();
    }

    /** Leaves a log of several batches, with DDL, in which row 1 has the value -1 for a long time. */
    @BeforeEach
    void replicateAHistory() throws Exception {
        Binlogs.purge(server());
        pipeline.execute(
                "CREATE TABLE keyless (n INT); CREATE TABLE bulk (id INT PRIMARY KEY, body MEDIUMTEXT); CREATE TABLE ddl (id INT PRIMARY KEY, a INT, b INT)");
        replicateSmallTable();
        pipeline.execute("UPDATE t SET v = -1 WHERE id = 1; INSERT INTO keyless VALUES (1)");
        pipeline.execute(
                "INSERT INTO ddl VALUES (1, 1, 2); TRUNCATE ddl; INSERT INTO ddl VALUES (2, 1, 2); ALTER TABLE ddl RENAME COLUMN a TO b, RENAME COLUMN b TO a; INSERT INTO ddl VALUES (3, 1, 2)");
        pipeline.execute("REPLACE INTO bulk VALUES (1, REPEAT(UUID(), 50000));".repeat(16));
        pipeline.execute("UPDATE t SET v = 11 WHERE id = 1");
        pipeline.assertCopied();
        pipeline.reports.clear();
        pipeline.merges.clear();
    }

    private void rereadHalf() throws Exception {
        pipeline.startFrom(IngestionType.FULL, StartSettings.From.EARLIEST, StartSettings.Rereads.ANY_ACTIVE);
        pipeline.runUntil(() -> pipeline.state().isRereading()
                && pipeline.state().tables().get(pipeline.table("t")).lastChange() > 0);
        assertThat(pipeline.query("SELECT v FROM $.t WHERE id = 1")).containsExactly("11");
    }

    @Test
    void anyActiveAppliesTheLogAgainInNewJournalsAndOneMerge() throws Exception {
        List<String> journals = pipeline.tablesLike("%JOURNAL%");
        String rewind = server().logEnd();
        pipeline.query("DELETE FROM $.ddl WHERE id = 3");

        rereadHalf();
        assertThat(pipeline.viewState("t")).contains("catching up from the log");
        pipeline.runUntil(() -> true);
        assertThat(pipeline.stream()).containsEntry("binlog.position.rewind", rewind);
        pipeline.assertCopied();

        assertThat(pipeline.merges).hasSize(1);
        assertThat(pipeline.snapshotted()).isEmpty();
        assertThat(pipeline.tablesLike("%JOURNAL%")).hasSameSizeAs(journals).doesNotContainAnyElementsOf(journals);

        pipeline.execute("INSERT INTO keyless VALUES (1)");
        pipeline.assertCopied();
        assertThat(pipeline.state().timeline().number()).as("it is done once").isOne();
    }

    @Test
    void itBringsBackNothingThatASnapshotHasPutRight() throws Exception {
        pipeline.execute("SET sql_log_bin = 0; DELETE FROM t WHERE id = 1");
        pipeline.requests = SnapshotRequests.parse(pipeline.table("t").toString(), null);
        pipeline.assertCopied();

        pipeline.startFrom(IngestionType.FULL, StartSettings.From.EARLIEST, StartSettings.Rereads.ANY_ACTIVE);
        pipeline.runUntil(() -> pipeline.state().isRereading());
        pipeline.assertCopied();
    }

    @Test
    void newLeavesReplicatingTablesAlone() throws Exception {
        pipeline.startFrom(IngestionType.FULL, StartSettings.From.EARLIEST, StartSettings.Rereads.NEW);
        pipeline.runUntilStream("binlog.position.rewind", server().logEnd());
        pipeline.assertCopied();
        assertThat(pipeline.merges).isEmpty();
    }

    @Test
    void latestCancelsIt() throws Exception {
        rereadHalf();
        pipeline.startFrom(IngestionType.FULL, StartSettings.From.LATEST, StartSettings.Rereads.ANY_ACTIVE);
        pipeline.runUntil(() -> true);
        assertThat(pipeline.stream())
                .containsEntry("binlog.position.dml", server().logEnd())
                .doesNotContainKey("binlog.position.rewind");

        pipeline.execute("INSERT INTO t VALUES (3, 30)");
        pipeline.assertCopied();
        assertThat(pipeline.snapshotted()).isEmpty();
    }

    @Test
    void soDoesOldLogThatCannotBeRead() throws Exception {
        Path file = Binlogs.path(server(), Binlogs.currentFile(server()));
        pipeline.execute("FLUSH BINARY LOGS");
        pipeline.assertCopied();
        Binlogs.forge(file, "TRUNCATE", header -> header.putInt(Binlogs.SIZE_IN_HEADER, 2_000_000_000));

        pipeline.startFrom(IngestionType.FULL, StartSettings.From.EARLIEST, StartSettings.Rereads.ANY_ACTIVE);
        pipeline.runUntil(() -> pipeline.reports.stream().anyMatch(line -> line.startsWith("The re-read is given up")));
        pipeline.execute("INSERT INTO t VALUES (3, 30)");
        pipeline.assertCopied();
        assertThat(pipeline.snapshotted()).isEmpty();
    }

    @Test
    void soDoesAPurge() throws Exception {
        rereadHalf();
        Binlogs.purge(server());
        pipeline.execute("INSERT INTO t VALUES (3, 30)");

        pipeline.assertCopied();
        assertThat(pipeline.snapshotted()).isEmpty();
        assertThat(pipeline.reports).anyMatch(line -> line.startsWith("The re-read is given up"));
    }
}
