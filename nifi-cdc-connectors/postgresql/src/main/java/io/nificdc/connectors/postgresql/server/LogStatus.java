package io.nificdc.connectors.postgresql.server;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;

/**
 * How the log of a primary stands.
 *
 * @param log names the log: the cluster, the database and, after a dot, the timeline, which each promotion raises
 * @param serverStart when the server was started, in microseconds
 */
public record LogStatus(String log, long serverStart, long flushed) {
    /** A host name may come to lead elsewhere between two connections. */
    public LogStatus requireLogOf(Position position) {
        if (!position.timeline().server().equals(log)) {
            throw new UnavailableException("The URL leads to another server now");
        }
        return this;
    }
}
