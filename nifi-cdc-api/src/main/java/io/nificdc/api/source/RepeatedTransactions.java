package io.nificdc.api.source;

import io.nificdc.api.model.Position;

/** For a source whose log can hold transactions again that were read on another server, as after a failover in MySQL. */
public interface RepeatedTransactions {
    /** Whether transactions that were read on another server lie after a position. Only a reader from there passes over them. */
    boolean hasRepeatsAfter(Position position);
}
