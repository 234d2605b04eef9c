package io.nificdc.engine.topic;

import io.nificdc.api.health.HealthReport;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * How one partition stands.
 *
 * @param nextOffset all before it is stored, or needs no row
 * @param lag in records, or empty if it cannot be seen
 * @param isLate whether records have waited for much longer than the settings ask
 * @param reason why it is not loading, or empty
 */
public record PartitionStatus(
        Partition partition,
        TableId table,
        State state,
        OptionalLong nextOffset,
        OptionalLong lag,
        boolean isLate,
        String reason,
        List<OffsetGap> acceptedGaps) {
    /** What {@link #describe} gives: the state, the next offset if any, the lag, and the rest. */
    public static final Pattern DESCRIPTION =
            Pattern.compile("(?s)(\\w+)(?:, next offset (\\d+))?(?:, lag (\\w+))?, table (.*)");

    public enum State {
        STARTING,
        LOADING,
        /** The broker or the destination does not answer, or the consumer cannot poll. */
        WAITING,
        RETRYING,
        STOPPED
    }

    /** For View State. */
    public String describe() {
        return state + (nextOffset.isEmpty() ? "" : ", next offset " + nextOffset.getAsLong())
                + ", lag " + (lag.isEmpty() ? HealthReport.UNKNOWN : Long.toString(lag.getAsLong())) + ", table "
                + table
                + (reason.isEmpty() ? "" : ": " + reason);
    }
}
