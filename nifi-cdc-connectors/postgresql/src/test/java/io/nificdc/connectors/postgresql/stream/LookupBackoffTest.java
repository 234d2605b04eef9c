package io.nificdc.connectors.postgresql.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupBackoffTest {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    private long now;
    private final LookupBackoff pause = new LookupBackoff(() -> now);

    @ParameterizedTest
    @CsvSource({"2000, 0, 27", "2000, 60, 8", "100, 0, 4800"})
    void onlySlowLookupsThatComeOftenAreSkipped(long millis, long secondsBetween, int expected) {
        int made = 0;
        for (; now < 480 * SECOND; now += secondsBetween * SECOND) {
            long took = Duration.ofMillis(millis).toNanos();
            now += took;
            if (pause.reason().isEmpty()) {
                pause.noteDuration(took);
                made++;
            }
        }
        assertThat(made).isEqualTo(expected);
    }
}
