package io.nificdc.engine.topic;

import io.nificdc.api.health.HealthReport;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * The status of one partition.
 *
 * @param nextOffset every record before this offset is stored or needs no row
 * @param lag in records, or empty if it is unknown
 * @param isLate whether records have waited much longer than the settings ask for
 * @param reason why the partition is not loading, or empty if it is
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
    /** Matches the text of {@link #describe}. The groups are the state, any next offset, the lag and the rest. */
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

    /** Returns the text that View State shows for the partition. */
    public String describe() {
        return state + (nextOffset.isEmpty() ? "" : ", next offset " + nextOffset.getAsLong())
                + ", lag " + (lag.isEmpty() ? HealthReport.UNKNOWN : Long.toString(lag.getAsLong())) + ", table "
                + table
                + (reason.isEmpty() ? "" : ": " + reason);
    }
}
