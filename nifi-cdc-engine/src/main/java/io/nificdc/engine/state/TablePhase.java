package io.nificdc.engine.state;

/** The four states of a table. */
public enum TablePhase {
    NEW,
    SNAPSHOT_REPLICATION,
    INCREMENTAL_REPLICATION,
    FAILED
}
