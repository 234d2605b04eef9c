package io.nificdc.lab.chaos;

import io.nificdc.api.model.TableId;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Waiting;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Injects faults. Each is over when its method returns, and the result says what it hit. */
final class FaultInjector {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final List<List<String>> LOSSES = List.of(
            List.of("flowfile_repository"),
            List.of("content_repository"),
            List.of("flowfile_repository", "content_repository"));

    private final ChaosEnvironment rig;
    private final ConsistencyChecker auditor;
    private final Random random;
    private final List<TableId> addedTables = new ArrayList<>();

    FaultInjector(ChaosEnvironment rig, ConsistencyChecker auditor, Random random) {
        this.rig = rig;
        this.auditor = auditor;
        this.random = random;
    }

    List<TableId> addedTables() {
        return List.copyOf(addedTables);
    }

    String inject(Fault fault) throws Exception {
        // The auditor has just seen a merge. Without the pause, faults would keep hitting the same moment after one.
        Thread.sleep(random.nextInt(1000));
        return switch (fault) {
            case KILLED_NIFI -> killNiFi();
            case LOST_REPOSITORIES -> loseRepositories();
            case EMPTIED_CHANGE_QUEUE -> rig.queues().empty(FlowDescription.WRITE_JOURNAL) + " FlowFiles";
            case EMPTIED_SNAPSHOT_QUEUE -> emptySnapshotQueue();
            case CUT_CONNECTIONS -> rig.proxy.cut() + " connections";
            case HALF_OPEN_CONNECTIONS -> silenceConnections();
            case SOURCE_RESTART -> restartSource();
            case DESTINATION_RESTART -> auditor.pausedFor(this::restartDestination);
            case STOPPED_PROCESSOR -> stopProcessor();
            case LOCKED_LOGIN -> lockLogin();
        };
    }

    private String killNiFi() throws IOException {
        rig.killAndRestartNiFi(List.of());
        return "";
    }

    private String loseRepositories() throws IOException {
        List<String> lost = LOSSES.get(random.nextInt(LOSSES.size()));
        rig.queues().holdBack(FlowDescription.WRITE_JOURNAL);
        rig.killAndRestartNiFi(lost);
        rig.flow().start();
        return String.join(" and ", lost);
    }

    /** The new table's snapshot goes on into the next fault. */
    private String emptySnapshotQueue() throws SQLException {
        FlowDescription.Step step = random.nextBoolean() ? FlowDescription.FETCH_ROWS : FlowDescription.LOAD_ROWS;
        TableId table = new TableId(rig.bank.database, "statement_" + addedTables.size());
        addedTables.add(table);
        rig.queues().stop(step);
        // Filled elsewhere, so that the log does not carry its rows.
        rig.mysql.execute(rig.bank.named("""
                CREATE DATABASE IF NOT EXISTS drafts;
                CREATE TABLE drafts.statement LIKE $.savings;
                SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
                INSERT INTO drafts.statement SELECT * FROM $.savings LIMIT 20000;
                RENAME TABLE drafts.statement TO\s""") + table);
        rig.awaitHealth("Table " + table);
        return rig.queues().empty(step) + " FlowFiles before " + step.name();
    }

    /** The connector must find out by itself. The cut afterwards stands for TCP's probes, which the proxy answers. */
    private String silenceConnections() throws SQLException {
        int silenced = rig.proxy.silence();
        auditor.awaitCurrent();
        rig.proxy.cutSilent();
        return silenced + " connections";
    }

    private String restartSource() throws IOException {
        rig.mysql.killAndRestart();
        return "kill -9";
    }

    private String stopProcessor() {
        List<FlowDescription.Step> steps = List.of(
                FlowDescription.MYSQL_TO_DUCKDB.reader(), FlowDescription.MERGE_JOURNAL, FlowDescription.MONITOR);
        FlowDescription.Step step = steps.get(random.nextInt(steps.size()));
        rig.queues().stop(step);
        rig.awaitHealth("is not running");
        rig.flow().start();
        return step.name();
    }

    private String lockLogin() throws SQLException {
        rig.mysql.execute("ALTER USER " + LocalMySql.USER + " ACCOUNT LOCK");
        rig.proxy.cut();
        rig.awaitHealth("the lag is unknown");
        rig.mysql.execute("ALTER USER " + LocalMySql.USER + " ACCOUNT UNLOCK");
        return "";
    }

    /** DuckDB is no server: the connector must close the file for another process, and open it again. */
    private String restartDestination() throws Exception {
        try (AutoCloseable ignored = rig.standIn == null ? rig.copy.open() : rig.standIn.goDown()) {
            long seen = rig.flow().bulletinsAfter(-1).stream()
                    .mapToLong(DeployedFlow.Bulletin::id)
                    .max()
                    .orElse(-1);
            Set<String> writers = Set.of(FlowDescription.WRITE_JOURNAL.name(), FlowDescription.MERGE_JOURNAL.name());
            Waiting.until(
                    "the connector to miss its destination",
                    PATIENCE,
                    () -> rig.flow().bulletinsAfter(seen).stream()
                            .anyMatch(bulletin -> writers.contains(bulletin.source())));
            rig.awaitHealth("");
        }
        return rig.standIn == null ? "the file was taken away" : "with all sessions and channels";
    }
}
