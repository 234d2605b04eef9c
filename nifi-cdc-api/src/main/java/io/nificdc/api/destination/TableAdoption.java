package io.nificdc.api.destination;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import java.util.List;
import java.util.Optional;

/** The optional part of a destination that can continue tables which no snapshot of this connector has filled. */
public interface TableAdoption {
    /** Returns a destination's adoption part, or throws {@link TableException} if it cannot adopt tables. */
    static TableAdoption in(Destination destination, TableId table) {
        return destination
                .adoption()
                .orElseThrow(() -> TableException.fail(
                        table, "this destination can only begin a table with a snapshot. Set Ingestion Type to full"));
    }
    /**
     * Describes for the user how an existing table's columns differ from a spec, and changes nothing. Returns empty if
     * there is no such table, and an empty list if the columns agree.
     */
    Optional<List<String>> compare(Generation generation, ReplicationSpec spec);

    /** Takes ownership of a table that another connector has left, if there is such a table. */
    void own(Generation generation, ReplicationSpec spec);

    /** Prepares a generation without a snapshot. An existing table is used as it is, and a missing one is created. */
    void adopt(Generation generation, ReplicationSpec spec);
}
