package io.nificdc.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.SuspectedDrift;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class VerificationPauseTest {
    private static final SuspectedDrift MISSED = SuspectedDrift.missedChanges("a cascade");
    private static final SuspectedDrift LOST = SuspectedDrift.lostCommits("a crash");
    private static final Instant BEGUN = Instant.parse("2030-01-01T00:00:00Z");
    private static final Instant ENDED = BEGUN.plusSeconds(50);

    private static VerificationState scanning(SuspectedDrift drift) {
        return VerificationState.NONE.suspecting(drift, 1).begin(10, false, false, BEGUN);
    }

    private static VerificationState foundEqual(VerificationState scanning) {
        return scanning.scannedFor(Duration.between(BEGUN, ENDED).toSeconds())
                .compared(new VerificationResult(ENDED.getEpochSecond(), 100, 0, 0, 0, false, null), false);
    }

    @Test
    void missedChangesWaitTenTimesAsLongAsTheLastScanTook() {
        for (VerificationState state : List.of(
                foundEqual(scanning(MISSED)).suspecting(MISSED, 20),
                foundEqual(scanning(LOST)).suspecting(MISSED, 20),
                foundEqual(scanning(MISSED).suspecting(MISSED, 20)),
                foundEqual(scanning(LOST).suspecting(MISSED, 20)))) {
            assertThat(state.isDue(ENDED.plusSeconds(499))).isFalse();
            assertThat(state.isDue(ENDED.plusSeconds(500))).isTrue();
        }
    }

    @Test
    void aCrashAfterAScanEndsThePause() {
        assertThat(foundEqual(scanning(LOST)).suspecting(LOST, 20).isDue(ENDED)).isTrue();
    }

    @Test
    void aCrashDuringAScanMakesItBeginAgainAtOnce() {
        assertThat(scanning(LOST).suspecting(LOST, 20).isDue(BEGUN)).isTrue();
    }

    @Test
    void aScanGoesOnIfItIsPacedOrBeganAfterTheCrash() {
        VerificationState paced = VerificationState.NONE.suspecting(LOST, 1).begin(10, true, false, BEGUN);

        assertThat(paced.suspecting(LOST, 20).attempt()).isNotNull();
        assertThat(scanning(LOST).suspecting(LOST, 1).attempt()).isNotNull();
    }
}
