package io.nificdc.api.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a copy may differ from its source although it has taken in the whole log.
 *
 * @param repairs whether differences are repaired without asking the operator
 * @param reason a clause such as "a foreign key may have changed its rows"
 * @param ranges the rows that may differ. Empty if any may
 * @param truncated the rows that were removed with a partition, which Truncate Strategy may keep. Null if none were, and empty if any may have been
 */
public record SuspectedDrift(
        boolean repairs,
        String reason,
        List<RowRange> ranges,
        @Nullable List<RowRange> truncated) {
    /** The state holds them, and has little room. */
    private static final int MOST_RANGES = 100;

    public SuspectedDrift {
        ranges = ranges.size() > MOST_RANGES ? List.of() : ranges;
        truncated = truncated != null && truncated.size() > MOST_RANGES ? List.of() : truncated;
    }

    /** The source made changes that its log does not carry. The source is right, so the copy is repaired. */
    public static SuspectedDrift missedChanges(String reason) {
        return new SuspectedDrift(true, reason, List.of(), null);
    }

    /** The source may have lost commits. The copy may be all that is left of them, so the operator decides. */
    public static SuspectedDrift lostCommits(String reason) {
        return new SuspectedDrift(false, reason, List.of(), null);
    }

    /** Two doubts as one, about the rows of both. Waiting for the operator goes first, as a repair cannot be undone. */
    public SuspectedDrift and(SuspectedDrift later) {
        SuspectedDrift counting =
                (repairs && !later.repairs) || (repairs == later.repairs && !ranges.isEmpty() && later.ranges.isEmpty())
                        ? later
                        : this;
        return new SuspectedDrift(
                counting.repairs,
                counting.reason,
                union(ranges, later.ranges),
                truncated == null
                        ? later.truncated
                        : later.truncated == null ? truncated : union(truncated, later.truncated));
    }

    private static List<RowRange> union(List<RowRange> some, List<RowRange> others) {
        return some.isEmpty() || others.isEmpty()
                ? List.of()
                : Stream.concat(some.stream(), others.stream()).distinct().toList();
    }

    /** The same doubt about only some rows. */
    public SuspectedDrift within(List<RowRange> rows) {
        return new SuspectedDrift(repairs, reason, rows, truncated);
    }

    /** The same doubt, about rows that a TRUNCATE or a DROP has removed. */
    public SuspectedDrift ofTruncation() {
        return new SuspectedDrift(repairs, reason, ranges, ranges);
    }
}
