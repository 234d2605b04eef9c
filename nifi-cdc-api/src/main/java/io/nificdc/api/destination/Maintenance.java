package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import java.util.Map;
import java.util.function.Supplier;

/** The optional part of a destination that needs upkeep which would delay a merge if it ran during one. */
public interface Maintenance {
    /** Does the upkeep. The engine calls it right after each merge, when the next merge is furthest away. */
    void run();

    /**
     * Prunes the journals that merges have put off, if they are due. The engine calls it after {@link #run}.
     *
     * @param journals gives the journals of the replicating tables, each with the rows that must stay
     */
    default void prune(Supplier<Map<Generation, Merge.RetainedRows>> journals) {}
}
