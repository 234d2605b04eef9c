package io.nificdc.engine.snapshot;

import dev.failsafe.RateLimiter;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.source.KeyRange;
import io.nificdc.api.source.SourceTable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Paces the rows that all snapshot queries of a node read. Thread-safe. */
public final class Throttle {
    private final int rowsPerSecond;
    private volatile @Nullable RateLimiter<Void> limiter;

    /** 0 is no limit. */
    public Throttle(int rowsPerSecond) {
        this.rowsPerSecond = rowsPerSecond;
        limiter = rowsPerSecond == 0
                ? null
                : RateLimiter.<Void>burstyBuilder(rowsPerSecond, Duration.ofSeconds(1))
                        .build();
    }

    /** A query holds a metadata lock and a read view, so under a limit a chunk has no more than a second's rows. */
    public static int chunkRows(int wanted, int rowsPerSecond) {
        return rowsPerSecond == 0 ? wanted : Math.min(wanted, rowsPerSecond);
    }

    /** Lets the queries that are under way finish, for a processor that is to stop. */
    public void lift() {
        limiter = null;
    }

    /** As much of a range as one query may read. A chunk has more if it was planned before the limit was set. */
    KeyRange firstPart(SourceTable.Rows table, KeyRange range) {
        return limiter == null ? range : table.firstPart(range, rowsPerSecond);
    }

    /** A table without an index cannot be cut, and to pace all of it would hold that lock for hours. */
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
