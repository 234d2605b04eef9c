package io.nificdc.api.destination;

import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import java.util.List;

/** Tells what a start would do to the destination, and changes nothing. One instance serves one preview. */
public interface DryRun {
    /**
     * Returns the statements that a table would begin with, and in comments what else would happen. Throws
     * {@link TableException} if its name is taken, also by a table that this preview has been asked about before.
     */
    List<String> statements(TableId table, ReplicationSpec spec, boolean adopted);
}
