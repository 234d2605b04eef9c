package io.nificdc.engine.runtime;

import io.nificdc.api.health.Condition;
import io.nificdc.api.health.HealthReport;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns each health report into the counters that alerts use, and keeps a bulletin on the canvas while the connector
 * is unhealthy.
 */
public final class HealthPublisher {
    /**
     * The first bulletin is delayed, because a failing processor raises its own and a restart of a processor should
     * raise none.
     */
    private static final Duration FIRST_BULLETIN = Duration.ofSeconds(30);

    /** NiFi removes a bulletin after five minutes, so it is repeated before then. */
    private static final Duration BETWEEN_BULLETINS = Duration.ofMinutes(2);

    private final Reporter reporter;
    private final CounterBuffer counts;
    private @Nullable Instant nextBulletin;

    public HealthPublisher(Reporter reporter, CounterBuffer counts) {
        this.reporter = reporter;
        this.counts = counts;
    }

    public void publish(HealthReport report) {
        report.conditions().forEach(this::count);
        List<Condition> problems = report.conditions().stream()
                .filter(condition -> condition.kind().isProblem())
                .toList();
        Instant now = report.checkedAt();
        if (problems.isEmpty()) {
            nextBulletin = null;
        } else if (nextBulletin == null) {
            nextBulletin = now.plus(FIRST_BULLETIN);
        } else if (!now.isBefore(nextBulletin)) {
            nextBulletin = now.plus(BETWEEN_BULLETINS);
            reporter.report(
                    Collections.max(problems.stream()
                            .map(problem -> problem.kind().level)
                            .toList()),
                    "The connector is not healthy. " + HealthReport.summary(problems, Condition::text));
        }
    }

    /** Only failed tables get a counter of their own, because NiFi never removes a counter. */
    private void count(Condition condition) {
        TableId table = condition.table();
        if (table != null && condition.kind() == Condition.Kind.TABLE_FAILED) {
            counts.add(condition.kind().counter, table, 1);
        } else {
            counts.add(condition.kind().counter, 1);
        }
    }
}
