package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.INSTALLATION;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.at;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.Timeline;
import io.nificdc.standin.Latency;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.DestinationFixture;
import io.nificdc.testkit.destination.StandInRequests;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A merge of many tables takes few statements, runs them side by side, and still commits or rolls back as one. */
@Tag("essential")
class ConcurrentMergeTest extends StandInTestBase {
    private static final String MERGE_OF_A_TABLE = "MERGE INTO \"REPLICA\".\"shop\"";

    private List<Generation> tables;

    /** Publishes tables whose one row has the value 5, and sends each a change to 6. */
    private void replicate(int count, int mergeStatements) throws SQLException {
        bench = new DestinationFixture(StandInAccount.warehouse(standIn, mergeStatements, "_NIFI_CDC")).installed();
        tables = IntStream.range(0, count)
                .mapToObj(i -> new Generation(bench.table("t" + i), 9, 1))
                .toList();
        bench.destination
                .bulkStaging()
                .orElseThrow()
                .prepare(tables.stream().collect(toMap(table -> table, table -> ReplicationSpec.of(SCHEMA))));
        bench.execute(tables.stream()
                .map(table -> "INSERT INTO $" + table.table().name()
                        + "_JOURNAL_9_1 VALUES (5, 0, FALSE, 1, 5), (6, 0, FALSE, 1, 6)")
                .toArray(String[]::new));
        bench.merge(
                5,
                tables.stream().map(table -> Merge.Step.snapshot(table, 0, 0)).toArray(Merge.Step[]::new));
    }

    private void mergeChanges() {
        bench.merge(
                6, tables.stream().map(table -> Merge.Step.journal(table, 5)).toArray(Merge.Step[]::new));
    }

    /** Reads the distinct values of all tables in one statement. */
    private List<String> values() throws SQLException {
        return bench.query(tables.stream()
                .map(table -> "SELECT `v` FROM $" + table.table().name())
                .collect(joining(" UNION ALL ", "SELECT DISTINCT * FROM (", ")")));
    }

    @Test
    void aMergeTakesOneStatementForEachTableAndOneLogin() throws Exception {
        replicate(52, 8);
        StandIn.Usage before = standIn.usage();

        bench.destination.inOneSession(() -> {
            mergeChanges();
            return tables;
        });

        StandIn.Usage after = standIn.usage();
        assertThat(after.statements() - before.statements()).isEqualTo(52 + 2 * 2 + 8);
        assertThat(after.logins() - before.logins()).isEqualTo(1);
        assertThat(values()).containsExactly("6");
    }

    @Test
    void eightTablesAreMergedAtOnce() throws Exception {
        replicate(8, 8);
        CyclicBarrier allRunning = new CyclicBarrier(8);
        standIn.interfere(request -> {
            if (request.text().startsWith(MERGE_OF_A_TABLE)) {
                allRunning.await(1, TimeUnit.MINUTES);
            }
            return null;
        });

        mergeChanges();

        assertThat(values()).containsExactly("6");
        assertThat(bench.destination.warnings()).isEmpty();
    }

    /** With delays, the stand-in would refuse a ROLLBACK that came beside a running statement. */
    @ParameterizedTest
    @ValueSource(
            strings = {"MERGE INTO \\S*\"t3\"", "SELECT max.*\"t3_JOURNAL", "SELECT count\\(\\*\\) FROM \\S*\"t3\""})
    void aTableThatFailsIsNamedAndNoOtherMovesOn(String statement) throws Exception {
        replicate(6, 8);
        standIn.settings.latency = new Latency(0.05);
        standIn.settings.failing.put(statement, Settings.Failure.DENIED);

        assertThatThrownBy(this::mergeChanges).isInstanceOfSatisfying(TableException.class, failure -> {
            assertThat(failure.table().name()).isEqualTo("t3");
            assertThat(failure.isHold()).isTrue();
        });

        assertThat(values()).containsExactly("5");
    }

    @Test
    void aStatementThatFailsOnlyBesideOthersFailsNoTable() throws Exception {
        replicate(4, 8);
        AtomicBoolean failed = StandInRequests.once(standIn, MERGE_OF_A_TABLE, request -> StandIn.Fault.FAILS);

        mergeChanges();

        assertThat(failed).isTrue();
        assertThat(values()).containsExactly("6");
    }

    @Test
    void anAccountWhoseConcurrentStatementsEscapeTheirTransactionGetsThemInTurn() throws Exception {
        standIn.settings.concurrentWrites = Settings.ConcurrentWrites.COMMIT_ALONE;
        standIn.settings.latency = new Latency(0.01);
        CyclicBarrier allSent = new CyclicBarrier(4);
        standIn.interfere(request -> {
            if (request.text().matches("MERGE.*CONCURRENCY_CHECK.*")) {
                standIn.settings.latency = new Latency(0.5);
                allSent.await(1, TimeUnit.MINUTES);
            } else if (request.text().equals("ROLLBACK")) {
                standIn.settings.latency = new Latency(0.01);
            }
            return null;
        });
        replicate(4, 8);
        standIn.settings.failing.put("SET WATERMARK", Settings.Failure.DENIED);

        assertThatThrownBy(this::mergeChanges).isInstanceOf(UnavailableException.class);

        assertThat(values()).containsExactly("5");
        assertThat(bench.destination.warnings()).singleElement().asString().contains("runs its statements in turn");
        assertThat(standIn.tables().keySet()).noneMatch(table -> table.name().contains("CHECK"));
    }

    /** Snowflake rolls back an idle transaction that blocks another, and its client goes on unawares. */
    private void afterTheFirstTable(Executable other) {
        standIn.settings.idleBeforeRollback = Duration.ZERO;
        StandInRequests.once(standIn, MERGE_OF_A_TABLE + ".\"t1\"", request -> {
            assertThatCode(other::execute).doesNotThrowAnyException();
            return null;
        });
    }

    @Test
    void theRestOfAMergeThatWasRolledBackIsNotCommitted() throws Exception {
        replicate(3, 1);
        afterTheFirstTable(() -> bench.execute("UPDATE $t0 SET `v` = 0 WHERE FALSE"));

        assertThatThrownBy(this::mergeChanges).isInstanceOf(UnavailableException.class);

        assertThat(values()).containsExactly("5");
    }

    @Test
    void norIfAnotherNodeHasMadeTheSameMergeMeanwhile() throws Exception {
        replicate(3, 1);
        afterTheFirstTable(() -> {
            mergeChanges();
            bench.execute("UPDATE $t0 SET `v` = 7", "UPDATE $t1 SET `v` = 7", "UPDATE $t2 SET `v` = 7");
        });

        assertThatThrownBy(this::mergeChanges).isInstanceOf(UnavailableException.class);

        assertThat(values()).containsExactly("7");
    }

    @Test
    void rowsThatSuchARollbackTookAwayAreNotBlamedOnAPolicy() throws Exception {
        replicate(3, 1);
        bench.journal(tables.getFirst(), SCHEMA, row(6, 1, false, 2, 6));
        afterTheFirstTable(() -> bench.execute("UPDATE $t0 SET `v` = 0 WHERE FALSE"));

        assertThatThrownBy(this::mergeChanges)
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("rolled back");
    }

    @Test
    void journalsArePrunedOnceAnHourAndAQuietOneOnlyOnce() throws Exception {
        replicate(2, 8);
        mergeChanges();
        bench.close();
        bench = new DestinationFixture(StandInAccount.warehouse(standIn, 8, "_NIFI_CDC"));
        List<String> sent = StandInRequests.recorded(standIn);

        for (int minutes = 20; minutes <= 200; minutes += 20) {
            bench.destination
                    .maintenance()
                    .orElseThrow()
                    .prune(() -> tables.stream().collect(toMap(table -> table, table -> Merge.RetainedRows.NOTHING)));
            Position at = new Position(
                    Timeline.of("t"),
                    6 + minutes,
                    "log",
                    0,
                    Duration.ofMinutes(minutes).toMillis(),
                    "");
            bench.destination
                    .merges()
                    .commit(new Merge(
                            INSTALLATION,
                            bench.catalog().merges(),
                            at,
                            List.of(Merge.Step.journal(tables.getFirst(), 6))));
        }

        assertThat(sent)
                .filteredOn(sql -> sql.matches("DELETE FROM \\S*t0_JOURNAL.*"))
                .hasSizeBetween(2, 3);
        assertThat(sent)
                .filteredOn(sql -> sql.matches("DELETE FROM \\S*t1_JOURNAL.*"))
                .hasSize(1);
        assertThat(bench.query("SELECT count(*) FROM $t1_JOURNAL_9_1")).containsExactly("0");
    }

    @Test
    void anOldScanIsPrunedInItsOwnMerge() throws Exception {
        replicate(1, 8);
        bench.journal(tables.getFirst(), SCHEMA, row(ComparisonRequest.offsetOf(1), 0, false, 1, 6));

        bench.merge(
                6,
                Merge.Step.journal(tables.getFirst(), 5)
                        .keeping(new Merge.RetainedRows(2, Long.MAX_VALUE, true), null));

        assertThat(bench.query("SELECT count(*) FROM $t0_JOURNAL_9_1")).containsExactly("0");
    }
}
