package io.nificdc.engine.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nificdc.engine.state.TableState;
import io.nificdc.engine.state.VerificationState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Limits the load that background comparisons put on the source. All paced scans together run one query at a time, and
 * for a tenth of the time.
 */
final class ChunkPacer {
    private static final int PAUSE_PER_CHUNK = 9;

    /**
     * A chunk counts for at most this long. One that stays open for longer has met an outage, which is no work for the
     * source.
     */
    private static final Duration LONGEST_CHUNK = Duration.ofMinutes(2);

    /** The limit for a table without a key, whose whole scan is one chunk. */
    private static final Duration LONGEST_SCAN = Duration.ofHours(1);

    /**
     * When the planning of the open chunk began. The chunk counts as running until it is stored, which is longer than
     * its query takes.
     */
    private @Nullable Instant busySince;

    private Duration longest = LONGEST_CHUNK;
    private Instant pausedUntil = Instant.MIN;

    static boolean isPaced(TableState table) {
        VerificationState.Attempt attempt = table.verification().attempt();
        return attempt != null && attempt.paced();
    }

    /**
     * Starts the pause once the paced chunk is stored. Call this at each step, with all tables that are being scanned.
     */
    void observe(List<TableState> beingScanned, Instant now) {
        boolean busy = beingScanned.stream()
                .anyMatch(table -> isPaced(table)
                        && !requireNonNull(table.scanProgress()).open().isEmpty());
        if (busy) {
            busySince = requireNonNullElse(busySince, now);
        } else if (busySince != null) {
            pausedUntil = now.plus(Collections.min(List.of(Duration.between(busySince, now), longest))
                    .multipliedBy(PAUSE_PER_CHUNK));
            busySince = null;
        }
    }

    boolean isFree(Instant now) {
        return busySince == null && !now.isBefore(pausedUntil);
    }

    /**
     * Returns whether a table's next chunk may be planned now. Admitting a paced table blocks all other paced tables.
     */
    boolean admits(TableState table, Instant now) {
        if (!isPaced(table)) {
            return true;
        }
        boolean free = isFree(now);
        if (free) {
            busySince = now;
            longest = table.keyed() ? LONGEST_CHUNK : LONGEST_SCAN;
        }
        return free;
    }
}
