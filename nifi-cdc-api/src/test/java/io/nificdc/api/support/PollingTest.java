package io.nificdc.api.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.error.UnavailableException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PollingTest {
    private static final Backoff PAUSES = Backoff.fixed(Duration.ofMillis(1));
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final AtomicInteger polls = new AtomicInteger();

    @Test
    void pollsUntilTheAnswerIsTheAwaitedOne() {
        int answer = Polling.until(MINUTE, PAUSES, polls::incrementAndGet, count -> count == 5);

        assertThat(answer).isEqualTo(5);
    }

    @Test
    void theTimeoutCutsALongerPauseShort() {
        assertThat(Polling.until(Duration.ofMillis(20), Backoff.fixed(Duration.ofDays(1)), () -> false))
                .isFalse();
    }

    @Test
    void pollsOnceIfNoTimeIsLeft() {
        int answer = Polling.until(Duration.ofSeconds(-1), PAUSES, polls::incrementAndGet, count -> false);

        assertThat(answer).isEqualTo(1);
    }

    @Test
    void aCheckedExceptionEndsThePollingAndPassesThrough() {
        SQLException failure = new SQLException("refused");

        assertThatThrownBy(() -> Polling.until(MINUTE, PAUSES, () -> {
                    polls.incrementAndGet();
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(polls).hasValue(1);
    }

    @Test
    void anInterruptionIsATransientError() {
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> Polling.until(MINUTE, PAUSES, () -> false)).isInstanceOf(UnavailableException.class);
        assertThat(Thread.interrupted()).isTrue();
    }
}
