package io.nificdc.engine.runtime;

import io.nificdc.engine.state.TableState;

/** Says how a newly added table gets its first rows. */
public enum IngestionType {
    /** The table begins with a snapshot. */
    FULL,
    /** The table keeps the rows that the destination already holds, and goes on from the log. */
    INCREMENTAL;

    public boolean adopts(TableState table) {
        return this == INCREMENTAL && table.adoptable();
    }
}
