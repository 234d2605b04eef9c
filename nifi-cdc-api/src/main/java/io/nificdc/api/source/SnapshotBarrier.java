package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.ScanId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** For a source whose queries can lag behind its log. It holds a snapshot back until they have caught up. */
public interface SnapshotBarrier {
    /**
     * Waits until new queries of these snapshots see every transaction that was in the log when they were first named.
     * Returns those that have to be asked about again, each with the reason.
     */
    Map<ScanId, String> awaitVisible(Set<ScanId> snapshots);

    /** Why a reader that begins at the checkpoint might not be told of all changes of a table that has just been described. */
    default Optional<String> obstacleToStart(SourceTable table, Position checkpoint) {
        return Optional.empty();
    }
}
