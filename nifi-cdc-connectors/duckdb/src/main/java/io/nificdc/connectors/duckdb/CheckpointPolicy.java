package io.nificdc.connectors.duckdb;

import io.nificdc.connectors.duckdb.slice.Slicing;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * When DuckDB's log is compressed into the file, which holds up all work meanwhile. Under steady traffic that is done in
 * small steps between merges. Bulk work puts it off, so that journal rows are pruned before they would be compressed.
 */
final class CheckpointPolicy {
    /** A checkpoint rewrites a whole row group at once. This is half of DuckDB's own size, and more than a usual batch. */
    static final int ROW_GROUP_ROWS = 61_440;

    private static final long STEP_BYTES = 8 * 1024 * 1024;

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);

    private final File log;
    private Duration patience = FIRST_PATIENCE;
    private long bytesAtLastMerge;

    CheckpointPolicy(Path log) {
        this.log = log.toFile();
    }

    /** Whether the log is so long that even bulk work must wait. */
    boolean isOverdue(long memoryLimitBytes, Optional<Slicing> slicing) {
        return log.length() >= slicing.map(Slicing::bytes).orElse(memoryLimitBytes / 4);
    }

    boolean hasWork() {
        return log.length() > 0;
    }

    /** To be asked once after each merge. */
    boolean isDue() {
        long bytes = log.length();
        boolean steady = Math.abs(bytes - bytesAtLastMerge) < STEP_BYTES;
        bytesAtLastMerge = bytes;
        return steady && bytes >= STEP_BYTES;
    }

    /** How long a checkpoint keeps new sessions waiting for the open ones to close. */
    Duration patience() {
        return patience;
    }

    /** Each try of an overdue checkpoint waits twice as long as the last, so that in the end one outlasts any session. */
    void missedWhileOverdue() {
        patience = patience.multipliedBy(2);
    }

    void taken() {
        patience = FIRST_PATIENCE;
        bytesAtLastMerge = 0;
    }
}
