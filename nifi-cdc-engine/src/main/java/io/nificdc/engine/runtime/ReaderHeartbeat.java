package io.nificdc.engine.runtime;

import io.nificdc.api.model.Position;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The reader's last sign of life, for others on its node.
 *
 * @param heardAt when the source last sent anything, if only a heartbeat
 * @param caughtUpAt the checkpoint, if the source had nothing after that then
 */
public record ReaderHeartbeat(
        @Nullable Instant heardAt, @Nullable Position caughtUpAt) {
    static final ReaderHeartbeat NONE = new ReaderHeartbeat(null, null);

    /** How long the source has sent nothing, counted from no earlier than a start. */
    public Duration silence(Instant start, Instant now) {
        Instant since = heardAt == null || heardAt.isBefore(start) ? start : heardAt;
        return since.isAfter(now) ? Duration.ZERO : Duration.between(since, now);
    }
}
