package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import java.util.Optional;

/**
 * The connector's own records in the destination, which say which installation the destination belongs to and how far
 * each table is merged.
 */
public interface ControlStore {
    /** Reads the control tables. Returns empty if there are none yet. */
    Optional<ControlState> read();

    /** Returns true if it is evident without a query that the destination is gone, as with a deleted file. */
    boolean hasVanished();

    /** Returns true if every table that the control tables name has been dropped, so that a takeover harms nobody. */
    boolean isAbandoned();

    /** Creates the control tables for an installation unless they exist, or takes them over if they are abandoned. */
    void install(String installation);

    /**
     * Transfers the tables of an earlier installation to a new one, by compare-and-set: nothing happens if a third has
     * taken over first. From then on every merge of the earlier installation is refused.
     */
    void takeOver(String earlier, String installation);

    /** Returns the spec that a generation was prepared with. */
    ReplicationSpec spec(Generation generation);

    /** Stores the rules for {@link ReplicatedTables#storedRules}, unless another installation has taken over. */
    void storeRules(String installation, String json);
}
