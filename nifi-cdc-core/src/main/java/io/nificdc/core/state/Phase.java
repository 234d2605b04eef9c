package io.nificdc.core.state;

/** The four states of a table. */
public enum Phase {
    NEW,
    SNAPSHOT_REPLICATION,
    INCREMENTAL_REPLICATION,
    FAILED
}
