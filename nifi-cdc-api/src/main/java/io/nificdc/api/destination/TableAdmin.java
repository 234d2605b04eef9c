package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import java.time.Instant;

/** The changes to replicated tables that are no part of a merge. */
public interface TableAdmin {
    /** Erases what it can of a purge in a short time, and returns whether that was all. It leaves what a journal still feeds. */
    boolean purge(PurgeRequest purge);

    /** Keeps a copy of a destination table, if there is one, under a name with this time in it. */
    void archive(Generation generation, Instant time);
}
