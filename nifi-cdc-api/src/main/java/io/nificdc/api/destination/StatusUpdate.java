package io.nificdc.api.destination;

import io.nificdc.api.health.Condition;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * News for the destination's status view.
 *
 * @param whole whether the rows replace all that it has
 * @param heartbeat present if the replicating tables are known to be current without a merge
 */
public record StatusUpdate(
        String installation,
        boolean whole,
        List<Row> rows,
        Instant checkedAt,
        @Nullable Heartbeat heartbeat) {
    /**
     * One table.
     *
     * @param follows whether it shows the position of the last merge, and not its own
     * @param error null once its cause is gone
     * @param conditions its own and the whole connector's, without their details
     */
    public record Row(
            TableId table,
            String state,
            boolean follows,
            @Nullable String position,
            @Nullable Instant sourceTime,
            @Nullable String error,
            List<Condition> conditions,
            KnownDefects defects) {}

    /** The source had nothing after this position at this time. */
    public record Heartbeat(Position position, Instant at) {}
}
