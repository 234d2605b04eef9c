package io.nificdc.core.state;

import io.nificdc.core.model.Position;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How reading stands, beyond the checkpoint.
 *
 * @param standingChoice the recovery settings that were in force before the loss, if there is one
 * @param recoveredAt in epoch seconds, or 0
 * @param rewind where the checkpoint stood when Earliest was last acted on. Null under Latest
 * @param awaitsMerge whether the reader has stopped until everything is merged, to begin a new timeline
 */
public record StreamState(
        @Nullable Loss loss,
        String standingChoice,
        long recoveredAt,
        @Nullable Position rewind,
        boolean awaitsMerge) {
    static final StreamState FRESH = new StreamState(null, "", 0, null, false);

    /**
     * The stream cannot go on from the checkpoint.
     *
     * @param explanation the cause and the choices
     * @param since in epoch seconds
     * @param mayLackChanges once seen it is kept, as the evidence may be purged
     */
    public record Loss(String explanation, long since, boolean mayLackChanges) {}

    public StreamState lost(String explanation, boolean mayLackChanges, Instant now) {
        return new StreamState(
                loss == null
                        ? new Loss(explanation, now.getEpochSecond(), mayLackChanges)
                        : new Loss(explanation, loss.since, mayLackChanges || loss.mayLackChanges),
                standingChoice,
                recoveredAt,
                rewind,
                awaitsMerge);
    }

    public StreamState running(Instant now) {
        return loss == null ? this : new StreamState(null, standingChoice, now.getEpochSecond(), rewind, awaitsMerge);
    }

    public StreamState withStandingChoice(String choice) {
        return new StreamState(loss, choice, recoveredAt, rewind, awaitsMerge);
    }

    public StreamState withRewind(@Nullable Position position) {
        return new StreamState(loss, standingChoice, recoveredAt, position, awaitsMerge);
    }

    public StreamState awaitingMerge(boolean waits) {
        return new StreamState(loss, standingChoice, recoveredAt, rewind, waits);
    }
}
