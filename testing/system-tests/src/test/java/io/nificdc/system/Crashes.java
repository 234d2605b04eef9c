package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.TableId;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.flows.FlowDescription;
import io.nificdc.lab.chaos.ConsistencyChecker;
import io.nificdc.servers.source.Accounts;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** Empties every queue, kills NiFi three times and deletes its repositories, during concurrent transfers, while a checker reads the copy. */
record Crashes(Canvas canvas, Accounts bank) {
    void survive() throws Exception {
        canvas.flow.setParameters(Map.of(
                canvas.description().source().names().getName(),
                bank.tables().stream().map(TableId::toString).collect(joining(", ")),
                "Snapshot Chunk Rows",
                Integer.toString(bank.accounts() / 100)));
        try (ConsistencyChecker auditor = new ConsistencyChecker(bank, canvas.copy);
                Traffic one = bank.transfers(1);
                Traffic other = bank.transfers(2)) {
            duringTheSnapshot();
            whileFollowingTheLog(auditor);
            System.out.println(
                    one.transactions() + other.transactions() + " transfers, " + auditor.statesRead() + " states read");
        }

        canvas.assertCopyIsEqual(bank.tables());

        assertThat(canvas.flow.state().orElseThrow().tables().values())
                .as("no second snapshot")
                .allMatch(table -> table.generation().number() == 1);
    }

    private void duringTheSnapshot() throws IOException {
        canvas.flow.start();
        eventually().until(() -> snapshotRows() > 0);
        canvas.queues().empty(FlowDescription.FETCH_ROWS);
        canvas.queues().empty(FlowDescription.LOAD_ROWS);
        canvas.queues().holdBack(FlowDescription.LOAD_ROWS);
        long rowsBeforeKill = snapshotRows();
        assertThat(rowsBeforeKill).as("the kill comes during the snapshot").isBetween(1L, (long) bank.accounts());
        canvas.nifi.kill();
        canvas.startNiFi();
        assertThat(snapshotRows()).as("the snapshot goes on").isGreaterThanOrEqualTo(rowsBeforeKill);
        canvas.flow.start();
    }

    private void whileFollowingTheLog(ConsistencyChecker auditor) throws IOException, SQLException {
        awaitMerges(auditor);
        canvas.queues().empty(FlowDescription.WRITE_JOURNAL);
        awaitMerges(auditor);
        canvas.nifi.kill();
        canvas.startNiFi();
        awaitMerges(auditor);
        canvas.queues().holdBack(FlowDescription.WRITE_JOURNAL);
        canvas.nifi.kill();
        FileUtils.deleteDirectory(canvas.home.resolve("flowfile_repository").toFile());
        FileUtils.deleteDirectory(canvas.home.resolve("content_repository").toFile());
        canvas.startNiFi();
        canvas.flow.start();
        awaitMerges(auditor);
    }

    private long snapshotRows() throws IOException {
        return canvas.flow.state().stream()
                .flatMap(state -> state.tablesIn(TablePhase.SNAPSHOT_REPLICATION).stream())
                .mapToLong(table -> table.snapshot().rows())
                .sum();
    }

    /** Waits until all that has been written so far is merged, and the auditor has looked at several states since. */
    private static void awaitMerges(ConsistencyChecker auditor) throws SQLException {
        auditor.awaitCurrent();
        long read = auditor.statesRead();
        eventually().until(() -> auditor.statesRead() > read + 4);
    }
}
