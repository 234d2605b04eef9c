package io.nificdc.api.source;

import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.support.MemoryBudget;

/** Takes the rows of a snapshot chunk. */
public interface RowSink {
    /** Begins one whole row. */
    RowWriter nextRow();

    /** Values above it need not be read: see {@link RowWriter#writeOversized}. */
    ValueLimit limit();

    /** Returns once there is memory to hold this many bytes of rows at a time. Closing it sends on what has been read. */
    MemoryBudget.Lease reserve(long bytes);
}
