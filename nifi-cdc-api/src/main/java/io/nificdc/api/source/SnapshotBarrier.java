package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.ScanId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The optional part of a source whose queries can lag behind its log. The engine holds a scan back until queries have
 * caught up, since the scan would otherwise miss changes that it is assumed to cover.
 */
public interface SnapshotBarrier {
    /**
     * Waits until new queries for these scans see every transaction that was in the log when each scan was first
     * passed to this method. Returns the scans that are still waiting, each with the reason; the engine asks about
     * those again.
     */
    Map<ScanId, String> awaitVisible(Set<ScanId> scans);

    /**
     * Returns why a stream that begins at the checkpoint might not deliver all changes of a table that has just been
     * described, or empty if the table can start.
     */
    default Optional<String> obstacleToStart(SourceTable table, Position checkpoint) {
        return Optional.empty();
    }
}
