package io.nificdc.api.source;

import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.support.MemoryBudget;

/** Receives the rows of one chunk of a scan. The engine implements this interface. */
public interface RowSink {
    /** Begins a row. The caller must then write all of its values. */
    RowWriter nextRow();

    /** Returns the limit above which a value need not be fetched. See {@link RowWriter#writeOversized}. */
    ValueLimit limit();

    /**
     * Waits until there is memory to hold this many bytes of rows. Closing the lease sends the rows that have been
     * written so far.
     */
    MemoryBudget.Lease reserve(long bytes);
}
