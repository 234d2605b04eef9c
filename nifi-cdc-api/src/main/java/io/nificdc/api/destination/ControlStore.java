package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import java.util.Optional;

/** The connector's own records in the destination: which installation it belongs to, and how far each table is merged. */
public interface ControlStore {
    /** Reads the control tables. Empty if there are none yet. */
    Optional<ControlState> read();

    /** True if it is plain, without a query, that the destination is no longer there. */
    boolean hasVanished();

    /** Whether every table that the control tables speak of has been dropped, so that nobody can miss them. */
    boolean isAbandoned();

    /** Creates the control tables for an installation unless they exist, or takes them over if they are abandoned. */
    void install(String installation);

    /** Gives an installation's tables to another, unless somebody has been quicker. The earlier one can merge no more. */
    void takeOver(String earlier, String installation);

    /** What a generation was prepared with. */
    ReplicationSpec spec(Generation generation);

    /** Stores the rules for {@link ReplicatedTables#storedRules}, unless another installation has taken over. */
    void storeRules(String installation, String json);
}
