package io.nificdc.engine.snapshot;

import dev.failsafe.RateLimiter;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.source.KeyRange;
import io.nificdc.api.source.SourceTable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Limits the rows per second that all scans on a node fetch together. This class is thread-safe. */
public final class Throttle {
    private final int rowsPerSecond;
    private volatile @Nullable RateLimiter<Void> limiter;

    /** Creates a throttle. A rate of 0 means no limit. */
    public Throttle(int rowsPerSecond) {
        this.rowsPerSecond = rowsPerSecond;
        limiter = rowsPerSecond == 0
                ? null
                : RateLimiter.<Void>burstyBuilder(rowsPerSecond, Duration.ofSeconds(1))
                        .build();
    }

    /**
     * Returns the size of a chunk. A query holds a metadata lock and a read view, so under a limit a chunk has no more
     * than one second's rows.
     */
    public static int chunkRows(int wanted, int rowsPerSecond) {
        return rowsPerSecond == 0 ? wanted : Math.min(wanted, rowsPerSecond);
    }

    /** Removes the limit, so that running queries finish soon when their processor is stopped. */
    public void lift() {
        limiter = null;
    }

    /**
     * Returns as much of a range as one query may scan. A chunk has more than that if it was planned before the limit
     * was set.
     */
    KeyRange firstPart(SourceTable.Rows table, KeyRange range) {
        return limiter == null ? range : table.firstPart(range, rowsPerSecond);
    }

    /**
     * Waits until the next row may be fetched. Only one second's rows of a query are limited, because a table without
     * an index cannot be split, and slowing its whole query would hold the metadata lock for hours.
     */
    void awaitRow(long earlierRowsOfQuery) {
        RateLimiter<Void> present = limiter;
        if (present == null || earlierRowsOfQuery >= rowsPerSecond) {
            return;
        }
        try {
            present.acquirePermit();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("interrupted while waiting under Snapshot Rows Per Second", e);
        }
    }
}
