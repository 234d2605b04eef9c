package io.nificdc.connectors.postgresql.server;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;

/**
 * The identity and the flushed LSN of a primary's log.
 *
 * @param log the log's name: the cluster, the database and, after a dot, the timeline, which each promotion raises
 * @param serverStart when the server was started, in microseconds
 */
public record LogStatus(String log, long serverStart, long flushed) {
    /**
     * Throws unless this is the position's log, because a host name may lead to another server from one connection to
     * the next.
     */
    public LogStatus requireLogOf(Position position) {
        if (!position.timeline().server().equals(log)) {
            throw new UnavailableException("The URL leads to another server now");
        }
        return this;
    }
}
