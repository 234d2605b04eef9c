package io.nificdc.api.destination;

import java.time.Duration;

/**
 * How batches are best sent to a destination.
 *
 * @param concurrentWrites how many batches a writer sends at once, and how many commits it awaits at once. With 1, each
 *     of the processor's threads stores a batch before it takes the next
 * @param commitTime about how long a batch takes to become durable, however small it is
 */
public record WritePacing(int concurrentWrites, Duration commitTime) {
    /** Suits a destination whose writes are durable when {@link Staging#append} returns. */
    public static final WritePacing IMMEDIATE = new WritePacing(1, Duration.ZERO);
}
