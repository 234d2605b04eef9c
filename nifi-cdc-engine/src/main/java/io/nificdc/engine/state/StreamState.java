package io.nificdc.engine.state;

import io.nificdc.api.model.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How reading stands, beyond the checkpoint.
 *
 * @param settingsBeforeLoss the recovery settings that were in force before the loss, if there is one
 * @param recoveredAt in epoch seconds, or 0
 * @param rewind where the checkpoint stood when Earliest was last acted on. Null under Latest
 * @param awaitsMerge whether the reader has stopped until everything is merged, to begin a new timeline
 * @param earlierCheckpoints some that the checkpoint has passed, oldest first. A merge that is too large may end at one
 */
public record StreamState(
        @Nullable Loss loss,
        String settingsBeforeLoss,
        long recoveredAt,
        @Nullable Position rewind,
        boolean awaitsMerge,
        List<Position> earlierCheckpoints) {
    static final StreamState FRESH = new StreamState(null, "", 0, null, false, List.of());

    private static final int MOST_CHECKPOINTS = 31;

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
                settingsBeforeLoss,
                recoveredAt,
                rewind,
                awaitsMerge,
                earlierCheckpoints);
    }

    public StreamState running(Instant now) {
        return loss == null
                ? this
                : new StreamState(
                        null, settingsBeforeLoss, now.getEpochSecond(), rewind, awaitsMerge, earlierCheckpoints);
    }

    public StreamState withSettingsBeforeLoss(String choice) {
        return new StreamState(loss, choice, recoveredAt, rewind, awaitsMerge, earlierCheckpoints);
    }

    public StreamState withRewind(@Nullable Position position) {
        return new StreamState(loss, settingsBeforeLoss, recoveredAt, position, awaitsMerge, earlierCheckpoints);
    }

    public StreamState awaitingMerge(boolean waits) {
        return new StreamState(loss, settingsBeforeLoss, recoveredAt, rewind, waits, earlierCheckpoints);
    }

    /** The earlier checkpoints that lie between two positions. */
    public List<Position> checkpointsBetween(@Nullable Position merged, Position checkpoint) {
        return earlierCheckpoints.stream()
                .filter(old -> old.isAfter(merged)
                        && checkpoint.isAfter(old)
                        && old.timeline().equals(checkpoint.timeline()))
                .toList();
    }

    /** Keeps a checkpoint that is being passed, and forgets those that have been merged. */
    public StreamState recordCheckpoint(Position checkpoint, @Nullable Position merged) {
        List<Position> kept = new ArrayList<>(checkpointsBetween(merged, checkpoint));
        if (checkpoint.isAfter(merged)) {
            kept.add(checkpoint);
        }
        if (kept.size() > MOST_CHECKPOINTS) {
            // The one between the closest neighbours goes, so that the rest stay evenly spread.
            kept.remove((int) IntStream.range(1, kept.size() - 1)
                    .boxed()
                    .min(Comparator.comparingLong(index ->
                            kept.get(index + 1).offset() - kept.get(index - 1).offset()))
                    .orElseThrow());
        }
        return new StreamState(loss, settingsBeforeLoss, recoveredAt, rewind, awaitsMerge, List.copyOf(kept));
    }
}
