package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import java.util.OptionalLong;

/** The journals and load tables, where rows wait for their merge. */
public interface Staging {
    /** Records a generation and creates its journal, and for a snapshot its load table. Refuses a table that is somebody else's. */
    void prepare(Generation generation, ReplicationSpec spec);

    /** Prepares a generation that goes on with the table as it is. With a watermark, that counts as current up to there. */
    void renew(Generation generation, ReplicationSpec spec, OptionalLong watermark);

    /**
     * Sends rows to be stored. After an exception some may be, which a repeat makes harmless. A batch that cannot be read
     * is an {@link UncheckedIOException}, and none of it is stored.
     */
    PendingWrite append(StagingTable table, Batch batch);

    /** Drops the load table of a published generation. */
    void dropLoadTable(Generation generation);

    /** Drops the load table and journal of a generation and forgets it. The destination table stays. */
    void retire(Generation generation);
}
