package io.nificdc.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.engine.state.VerificationState;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which time counts towards the pause that follows a comparison. */
class ScanPauseTest {
    private static final Duration DELAY = Duration.ofMinutes(2);

    private final Simulation world = new Simulation(5);

    @BeforeEach
    void beginComparing() {
        world.calmUntil("the first load", world::isCurrent);
        world.primary().runs.start(VerificationState.Action.REPORT);
        world.calmUntil(
                "a chunk is planned",
                () -> verifications().stream()
                        .allMatch(state -> state.attempt() != null
                                && state.attempt().progress().planned() > 0));
    }

    private List<VerificationState> verifications() {
        return world.observer.read().tables().values().stream()
                .map(table -> table.verification())
                .toList();
    }

    private void sufferOutage() {
        world.hasOutage = true;
        for (int round = 0; round < 2; round++) {
            world.skip(DELAY.dividedBy(2));
            world.runRound();
        }
        world.skip(DELAY);
        world.hasOutage = false;
    }

    private List<Duration> pauses() {
        world.calmUntil("the comparison", world::isCurrent);
        return verifications().stream()
                .map(state -> Duration.ofSeconds(
                        state.pausedUntil() - state.lastResult().at()))
                .toList();
    }

    @Test
    void aSlowScanIsFollowedByTenTimesItsLength() {
        world.skip(DELAY);

        assertThat(pauses())
                .isNotEmpty()
                .allSatisfy(pause -> assertThat(pause).isBetween(DELAY.multipliedBy(10), DELAY.multipliedBy(11)));
    }

    @Test
    void anOutageDoesNotCount() {
        sufferOutage();

        assertThat(pauses()).isNotEmpty().allSatisfy(pause -> assertThat(pause).isLessThan(DELAY));
    }

    @Test
    void aStoppedFlowDoesNotCount() {
        world.skip(DELAY);
        world.primary().select(world.listed);

        assertThat(pauses()).isNotEmpty().allSatisfy(pause -> assertThat(pause).isLessThan(DELAY));
    }

    @Test
    void theTimeBeforeAnOutageStillCounts() {
        Runnable planner = world.primary().tasks.getFirst().work;
        // Without the fetchers, the scans are soon planned in full and then wait for their chunks.
        while (!verifications().stream()
                .allMatch(state -> state.attempt().progress().fullyPlanned())) {
            planner.run();
        }
        world.skip(DELAY);
        planner.run();
        sufferOutage();

        assertThat(pauses())
                .isNotEmpty()
                .allSatisfy(pause -> assertThat(pause).isBetween(DELAY.multipliedBy(10), DELAY.multipliedBy(11)));
    }
}
