package io.nificdc.api.destination;

import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import java.util.List;

/** Shows what starting the connector would do to the destination, and changes nothing. Each serves one preview. */
public interface DryRun {
    /**
     * Returns the statements that would create or adopt a table, with SQL comments for what else would happen.
     *
     * @throws TableException if the table's name is taken, which includes a table from earlier in this dry run
     */
    List<String> statements(TableId table, ReplicationSpec spec, boolean adopted);
}
