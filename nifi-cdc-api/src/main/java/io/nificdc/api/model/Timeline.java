package io.nificdc.api.model;

/**
 * A stretch of reading in one server's log. Failover, recovery and a re-read each begin a new one where the last ended,
 * so the connector's offsets only ever grow.
 *
 * @param server names the log
 * @param shift what is added to the source's own offsets
 */
public record Timeline(int number, String server, long shift) {
    /** Offsets as the source itself gives them. */
    public static Timeline of(String server) {
        return new Timeline(0, server, 0);
    }

    /** The largest offset stands for one that is not known yet, and stays the largest. */
    public long place(long sourceOffset) {
        return sourceOffset == Long.MAX_VALUE ? sourceOffset : Math.addExact(sourceOffset, shift);
    }
}
