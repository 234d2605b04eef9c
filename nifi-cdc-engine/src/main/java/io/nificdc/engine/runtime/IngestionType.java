package io.nificdc.engine.runtime;

import io.nificdc.engine.state.TableState;

/** How a table that is added gets its first rows. */
public enum IngestionType {
    /** By a snapshot. */
    FULL,
    /** From what the destination holds already, and from the log. */
    INCREMENTAL;

    public boolean adopts(TableState table) {
        return this == INCREMENTAL && table.adoptable();
    }
}
