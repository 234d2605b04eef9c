package io.nificdc.api.source;

import io.nificdc.api.model.Position;

/**
 * The optional part of a source whose log can repeat transactions that were already read from another server, as after
 * a failover in MySQL.
 */
public interface RepeatedTransactions {
    /**
     * Returns true if the log after a position holds transactions that were already read from another server. Only a
     * stream that is opened at that position skips them.
     */
    boolean hasRepeatsAfter(Position position);
}
