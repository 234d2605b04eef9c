package io.nificdc.api.source;

import java.util.Optional;
import java.util.Map;
import java.util.Set;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.Generation;

/** For a source whose queries can lag behind its log. It holds a snapshot back until they have caught up. */
public interface SnapshotBarrier {
    /**
     * Waits until new queries of these snapshots see every transaction that was in the log when they were first named.
     * Returns those that have to be asked about again, each with the reason.
     */
    Map<Generation, String> awaitVisible(Set<Generation> snapshots);

    /** Why a reader that begins at the checkpoint might not be told of all changes of a table that has just been described. */
    default Optional<String> obstacleToStart(SourceTable table, Position checkpoint) {
        return Optional.empty();
    }
}
