package io.nificdc.engine.merge;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.MergeTooLargeException;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.state.ConnectorState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Limits how far the next merge may go. After a merge that was too large for the destination, the next one ends at an
 * earlier checkpoint, because a retry up to the newest checkpoint would only be larger.
 */
final class MergeSizeLimit {

    private static final int TRIES_OF_THE_SMALLEST = 3;
    /** Several tables may have a lasting fault, and no merge succeeds until all of them are stopped. */
    private static final int MAX_TRIES = 48;

    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** The checkpoints that no merge has reached, oldest first. */
    private final List<Position> checkpoints = new ArrayList<>();

    private final Map<TableId, Integer> failuresOfTheSmallest = new HashMap<>();

    /** How many of the checkpoints one merge may pass. */
    private int stride = UNLIMITED;

    /**
     * The failures of one table that stop it. An outage fails any table, so this doubles for each table that is stopped
     * without a merge succeeding.
     */
    private int triesBeforeStop = TRIES_OF_THE_SMALLEST;

    void note(ConnectorState state) {
        Position checkpoint = requireNonNull(state.checkpoint());
        checkpoints.clear();
        checkpoints.addAll(state.stream().checkpointsBetween(state.merged(), checkpoint));
        checkpoints.add(checkpoint);
    }

    /**
     * Returns where the next merge ends. Checkpoints up to the destination's watermark are skipped, because the
     * watermark may be ahead of the state after a merge whose outcome was unknown.
     */
    Position upTo(Position checkpoint, long watermark) {
        checkpoints.removeIf(old -> old.offset() <= watermark);
        return stride < checkpoints.size() ? checkpoints.get(stride - 1) : checkpoint;
    }

    /** Returns whether the last merge could have ended at an earlier checkpoint. */
    boolean canShrink() {
        return Math.min(stride, checkpoints.size()) > 1;
    }

    /**
     * Halves the next merge. If the smallest merge keeps failing on one table, returns the error with which to stop
     * that table.
     */
    Optional<TableException> shrink(MergeTooLargeException failure) {
        int tried = Math.min(stride, checkpoints.size());
        stride = Math.max(1, tried / 2);
        Optional<TableException> tableToStop = failure.suspect()
                .filter(suspect ->
                        tried <= 1 && failuresOfTheSmallest.merge(suspect.table(), 1, Integer::sum) >= triesBeforeStop);
        if (tableToStop.isPresent()) {
            failuresOfTheSmallest.clear();
            triesBeforeStop = Math.min(2 * triesBeforeStop, MAX_TRIES);
        }
        return tableToStop;
    }

    /** Lets the next merge go further. Call this after a merge has succeeded. */
    void grow() {
        triesBeforeStop = TRIES_OF_THE_SMALLEST;
        failuresOfTheSmallest.clear();
        stride = stride < checkpoints.size() ? stride + 1 : UNLIMITED;
    }
}
