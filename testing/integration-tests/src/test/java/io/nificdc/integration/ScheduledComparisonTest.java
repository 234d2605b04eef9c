package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.engine.verify.VerificationRuns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The comparisons that the schedule starts. */
class ScheduledComparisonTest extends MySqlTestBase {

    @BeforeEach
    void replicateTwoTablesOfSeveralChunks() throws Exception {
        pipeline.execute("""
                CREATE TABLE a (id INT PRIMARY KEY, v INT);
                INSERT INTO a VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 5);
                CREATE TABLE b LIKE a;
                INSERT INTO b SELECT * FROM a""");
        pipeline.chunkRows = 2;
        pipeline.assertCopied();
        pipeline.verifyCron = "0 0 3 ? * SUN";
        pipeline.skip(Duration.ofDays(7));
    }

    private boolean isCompared(String table) {
        return pipeline.verification(table).lastResult() != null;
    }

    private int chunksPlanned() {
        return Stream.of("a", "b")
                .map(table -> pipeline.verification(table).attempt())
                .mapToInt(attempt -> attempt == null ? 0 : attempt.progress().planned())
                .sum();
    }

    @Test
    void aMissedFiringIsMadeUpForOnceWithPausesOfNineTimesEachChunk() throws Exception {
        pipeline.execute("SET sql_log_bin = 0; UPDATE b SET v = 0 WHERE id = 1; SET sql_log_bin = 1");
        List<Integer> stepsWithAChunk = new ArrayList<>();
        for (int step = 0; !isCompared("a") || !isCompared("b"); step++) {
            int before = chunksPlanned();
            pipeline.runUntil(() -> true);
            assertThat(chunksPlanned() - before).isLessThanOrEqualTo(1);
            if (chunksPlanned() > before) {
                stepsWithAChunk.add(step);
            }
            assertThat(step).isLessThan(1000);
        }

        assertThat(stepsWithAChunk).hasSize(6);
        assertThat(stepsWithAChunk.getLast() - stepsWithAChunk.getFirst())
                .as("each takes a step")
                .isGreaterThanOrEqualTo(5 * 9);
        assertThat(pipeline.verification("a").lastResult().outcome()).isEqualTo(VerificationResult.Outcome.EQUAL);
        assertThat(pipeline.verification("b").lastResult().outcome()).isEqualTo(VerificationResult.Outcome.DIFFERENT);
        pipeline.restart();
        pipeline.catchUp(List.of());
        assertThat(VerificationRuns.isRunning(pipeline.state())).isFalse();
    }

    @Test
    void verifyNowTakesThePlaceOfAScheduledRun() throws Exception {
        pipeline.runUntil(() -> chunksPlanned() > 0);

        pipeline.startComparing(VerificationState.Action.REPORT);
        pipeline.runUntil(() -> pipeline.verification("b").attempt() != null);

        assertThat(Stream.of("a", "b").map(table -> pipeline.verification(table).attempt()))
                .noneMatch(VerificationState.Attempt::paced);
        assertThat(pipeline.awaitResult("a").outcome()).isEqualTo(VerificationResult.Outcome.EQUAL);
    }
}
