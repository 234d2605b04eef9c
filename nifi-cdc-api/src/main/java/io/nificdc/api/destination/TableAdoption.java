package io.nificdc.api.destination;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import java.util.List;
import java.util.Optional;

/** For a destination that can go on with tables that no snapshot of this connector has filled. */
public interface TableAdoption {
    /** Throws {@link TableException} if the destination cannot adopt tables. */
    static TableAdoption in(Destination destination, TableId table) {
        return destination
                .adoption()
                .orElseThrow(() -> TableException.fail(
                        table, "this destination can only begin a table with a snapshot. Set Ingestion Type to full"));
    }
    /** How a table's columns differ from a definition's, in words. Empty if there is no such table. Changes nothing. */
    Optional<List<String>> compare(Generation generation, ReplicationSpec spec);

    /** Makes a table that another connector has left ours to write, if there is one. */
    void own(Generation generation, ReplicationSpec spec);

    /** Prepares a generation that has no snapshot: its table is taken as it is, or else created empty. */
    void adopt(Generation generation, ReplicationSpec spec);
}
