package io.nificdc.core.source;

import io.nificdc.core.model.MemoryBudget;
import io.nificdc.core.model.RowWriter;
import io.nificdc.core.model.ValueLimit;

/** Takes the rows of a snapshot chunk. */
public interface RowSink {
    /** Begins one whole row. */
    RowWriter nextRow();

    /** Values above it need not be read: see {@link RowWriter#writeOversized}. */
    ValueLimit limit();

    /** Returns once there is memory to hold this many bytes of rows at a time. Closing it sends on what has been read. */
    MemoryBudget.Lease reserve(long bytes);
}
