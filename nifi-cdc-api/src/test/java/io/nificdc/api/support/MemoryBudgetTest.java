package io.nificdc.api.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.api.health.Reporter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    @Test
    void aTaskWaitsUntilItsPartIsFreeAndSaysSoButNeverWaitsForItself() throws Exception {
        MemoryBudget budget = new MemoryBudget(400 << 20, Duration.ofMillis(10));
        List<String> reports = new CopyOnWriteArrayList<>();
        Reporter reporter = (level, message) -> reports.add(message);
        Thread other = new Thread(() -> budget.reserve(1 << 20, reporter).close());

        try (MemoryBudget.Lease tooLarge = budget.reserve(1L << 40, reporter)) {
            budget.reserve(1 << 20, reporter).close();
            assertThat(reports).isEmpty();
            other.start();
            await().until(() -> other.getState() == Thread.State.WAITING && reports.size() > 1);
            assertThat(reports.getFirst()).contains("for 4 MB of the 400 MB");
        }

        assertThat(other.join(Duration.ofMinutes(1))).isTrue();
    }
}
