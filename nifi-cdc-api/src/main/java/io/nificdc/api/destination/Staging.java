package io.nificdc.api.destination;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import java.util.OptionalLong;

/** The journals and load tables, where rows wait for their merge. */
public interface Staging {
    /**
     * Records a generation and creates its journal, and for a snapshot also its load table.
     *
     * @throws TableException if the destination table belongs to somebody else
     */
    void prepare(Generation generation, ReplicationSpec spec);

    /**
     * Prepares a generation that continues with the copy as it is, without a snapshot. If a watermark is given, the
     * copy counts as merged up to that offset.
     */
    void prepareWithoutSnapshot(Generation generation, ReplicationSpec spec, OptionalLong watermark);

    /**
     * Sends rows to be stored. After an exception some rows may have been stored, so storing a row twice must be
     * harmless.
     *
     * @throws UncheckedIOException if the batch cannot be read, in which case none of it is stored
     */
    PendingWrite append(StagingTable table, Batch batch);

    /** Drops the load table of a published generation. */
    void dropLoadTable(Generation generation);

    /** Drops the load table and journal of a generation and forgets it. The destination table stays. */
    void dropGeneration(Generation generation);
}
