package io.nificdc.engine.runtime;

import io.nificdc.api.model.Position;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The reader's last contact with the source, for the other stages on its node.
 *
 * @param heardAt when the source last sent anything, even a heartbeat
 * @param caughtUpAt the checkpoint, if the source had no later change at that time
 */
public record ReaderHeartbeat(
        @Nullable Instant heardAt, @Nullable Position caughtUpAt) {
    static final ReaderHeartbeat NONE = new ReaderHeartbeat(null, null);

    /** Returns how long the source has sent nothing, counted from {@code start} at the earliest. */
    public Duration silence(Instant start, Instant now) {
        Instant since = heardAt == null || heardAt.isBefore(start) ? start : heardAt;
        return since.isAfter(now) ? Duration.ZERO : Duration.between(since, now);
    }
}
