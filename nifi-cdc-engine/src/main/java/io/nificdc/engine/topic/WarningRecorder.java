package io.nificdc.engine.topic;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import java.time.Duration;
import java.util.List;

/**
 * Decides when a partition's warnings are stored in the destination, where other nodes can see them. A failure to
 * store them does not stop loading, because the role may simply lack the privilege. Only the polling thread calls this
 * class.
 */
final class WarningRecorder {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofMinutes(30));

    private final Partition partition;
    private final TableId table;
    private final ConsumerContext context;
    private Duration retryDelay = Duration.ZERO;
    private long retryAtMillis;

    WarningRecorder(Partition partition, TableId table, ConsumerContext context) {
        this.partition = partition;
        this.table = table;
        this.context = context;
    }

    /** Returns the warnings that the destination lacks, or none while the delay after a failure lasts. */
    List<OffsetGap> due(PartitionWriter.Opened opened, long nowMillis) {
        if (nowMillis < retryAtMillis) {
            return List.of();
        }
        return context.warnings().asGaps(partition, opened.topicId(), table).stream()
                .filter(opened::lacks)
                .toList();
    }

    void retryLater(UnavailableException failure) {
        retryDelay = BACKOFF.next(retryDelay);
        retryAtMillis = context.clock().millis() + retryDelay.toMillis();
        String reason = ErrorLog.explain(WarningRecorder.class, "A warning cannot be remembered", failure);
        context.reporter().report(Reporter.Level.WARNING, "Loading goes on, but only this node knows: " + reason);
    }
}
