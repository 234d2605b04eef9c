package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import java.time.Instant;

/** The changes to copies that are made outside a merge. */
public interface TableAdmin {
    /**
     * Erases as much of a purge as it can in a short time, and returns true if nothing is left. It leaves data alone
     * that a journal still writes to.
     */
    boolean purge(PurgeRequest purge);

    /** Saves the destination table's content, if there is such a table, under a name that includes this time. */
    void archive(Generation generation, Instant time);
}
