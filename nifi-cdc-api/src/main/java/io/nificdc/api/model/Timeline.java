package io.nificdc.api.model;

/**
 * A continuous period of reading one server's log. A failover, a recovery and a re-read each begin a new timeline at
 * the offset where the last one ended, so the connector's offsets only ever grow.
 *
 * @param server identifies the log
 * @param shift the number that is added to the source's own offsets
 */
public record Timeline(int number, String server, long shift) {
    /** Returns the timeline of the source's own offsets. */
    public static Timeline of(String server) {
        return new Timeline(0, server, 0);
    }

    /** Converts a source offset to this timeline. {@code Long.MAX_VALUE} means "not known yet", and is not shifted. */
    public long place(long sourceOffset) {
        return sourceOffset == Long.MAX_VALUE ? sourceOffset : Math.addExact(sourceOffset, shift);
    }
}
