package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The optional part of a destination that handles the staging tables of many generations faster together than one by
 * one. It may leave any generation out, and the engine then goes through {@link Staging}, which gives the reason.
 */
public interface BulkStaging {
    /** Does what {@link Staging#prepare} does, and returns the generations that are prepared. */
    Set<Generation> prepare(Map<Generation, ReplicationSpec> specs);

    /** Drops some load tables, and returns the generations that have none now. Merges wait, so it stops after seconds. */
    Set<Generation> dropLoadTables(List<Generation> published);
}
