package io.nificdc.api.destination;

import java.util.List;
import java.util.Optional;

/** Moves staged rows into the replicated tables. */
public interface MergeCommitter {
    /**
     * Applies a merge in one transaction, which has one of three outcomes. If it is committed, the result of each step
     * is returned. If another merge or installation came first, empty is returned. After an
     * {@link UnavailableException} the outcome is unknown, and only {@link ControlStore#read} can tell it.
     */
    Optional<List<Merge.Result>> commit(Merge merge);
}
