package io.nificdc.connectors.duckdb;

import io.nificdc.connectors.duckdb.slice.Slicing;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides when DuckDB takes a checkpoint, which compresses its write-ahead log into the file and blocks all other
 * work. Under steady traffic checkpoints are small and fall between merges. Bulk work postpones them, so that journal
 * rows are pruned before they would be compressed.
 */
final class CheckpointPolicy {
    /**
     * A checkpoint rewrites a whole row group at once. This size is half of DuckDB's default, and more than a usual
     * batch.
     */
    static final int ROW_GROUP_ROWS = 61_440;

    private static final long STEP_BYTES = 8 * 1024 * 1024;

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);

    private final File log;
    private Duration patience = FIRST_PATIENCE;
    private long bytesAtLastMerge;

    CheckpointPolicy(Path log) {
        this.log = log.toFile();
    }

    /** Returns whether the write-ahead log is so long that even bulk work must wait for a checkpoint. */
    boolean isOverdue(long memoryLimitBytes, Optional<Slicing> slicing) {
        return log.length() >= slicing.map(Slicing::bytes).orElse(memoryLimitBytes / 4);
    }

    boolean hasWork() {
        return log.length() > 0;
    }

    /** Call this once after each merge, since it measures how much the log has grown between calls. */
    boolean isDue() {
        long bytes = log.length();
        boolean steady = Math.abs(bytes - bytesAtLastMerge) < STEP_BYTES;
        bytesAtLastMerge = bytes;
        return steady && bytes >= STEP_BYTES;
    }

    /** Returns how long a checkpoint keeps new sessions waiting for the open ones to close. */
    Duration patience() {
        return patience;
    }

    /** Doubles the wait of an overdue checkpoint, so that in the end an attempt outlasts any session. */
    void missedWhileOverdue() {
        patience = patience.multipliedBy(2);
    }

    void taken() {
        patience = FIRST_PATIENCE;
        bytesAtLastMerge = 0;
    }
}
