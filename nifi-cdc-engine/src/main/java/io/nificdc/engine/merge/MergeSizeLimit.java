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
 * How far the next merge may go. After a merge that strained the destination, it ends at an earlier checkpoint, since a
 * retry up to the newest one would only be larger.
 */
final class MergeSizeLimit {

    private static final int TRIES_OF_THE_SMALLEST = 3;
    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** Checkpoints that no merge has reached, oldest first. */
    private final List<Position> checkpoints = new ArrayList<>();

    private final Map<TableId, Integer> failuresOfTheSmallest = new HashMap<>();

    /** How many of the checkpoints one merge may pass. */
    private int stride = UNLIMITED;

    void note(ConnectorState state) {
        Position checkpoint = requireNonNull(state.checkpoint());
        checkpoints.clear();
        checkpoints.addAll(state.stream().checkpointsBetween(state.merged(), checkpoint));
        checkpoints.add(checkpoint);
    }

    /** The destination's watermark may be ahead of the state, after a merge whose outcome was unknown. */
    Position upTo(Position checkpoint, long watermark) {
        checkpoints.removeIf(old -> old.offset() <= watermark);
        return stride < checkpoints.size() ? checkpoints.get(stride - 1) : checkpoint;
    }

    /** Whether the last merge could have ended at an earlier checkpoint. */
    boolean canShrink() {
        return Math.min(stride, checkpoints.size()) > 1;
    }

    /** Halves the next merge. Returns the trouble of a table that has to stop, as the smallest merge keeps failing on it. */
    Optional<TableException> shrink(MergeTooLargeException failure) {
        int tried = Math.min(stride, checkpoints.size());
        stride = Math.max(1, tried / 2);
        Optional<TableException> culprit = failure.suspect()
                .filter(suspect -> tried <= 1
                        && failuresOfTheSmallest.merge(suspect.table(), 1, Integer::sum) >= TRIES_OF_THE_SMALLEST);
        culprit.ifPresent(stopped -> failuresOfTheSmallest.remove(stopped.table()));
        return culprit;
    }

    /** To be called after a merge that worked. */
    void grow() {
        failuresOfTheSmallest.clear();
        stride = stride < checkpoints.size() ? stride + 1 : UNLIMITED;
    }
}
