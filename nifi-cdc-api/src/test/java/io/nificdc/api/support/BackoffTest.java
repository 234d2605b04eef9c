package io.nificdc.api.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
    private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(5), Duration.ofSeconds(30));

    @ParameterizedTest
    @CsvSource({"0,0,5", "1,5,10", "2,10,20", "3,20,30", "4,30,30", "9223372036854775807,30,30"})
    void theDelayDoublesUpToTheLongest(long failures, long seconds, long nextSeconds) {
        assertThat(BACKOFF.after(failures)).hasSeconds(seconds);
        assertThat(BACKOFF.next(Duration.ofSeconds(seconds))).hasSeconds(nextSeconds);
    }
}
