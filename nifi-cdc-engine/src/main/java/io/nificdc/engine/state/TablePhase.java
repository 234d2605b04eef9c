package io.nificdc.engine.state;

/** The four phases of a table's replication. Users see these names. */
public enum TablePhase {
    /** The table waits for its snapshot or its adoption. */
    NEW,
    /** The table is being scanned, while its changes collect in the journal. */
    SNAPSHOT_REPLICATION,
    /** Merges apply the table's changes to its copy. */
    INCREMENTAL_REPLICATION,
    /** A permanent error has stopped the table. */
    FAILED
}
