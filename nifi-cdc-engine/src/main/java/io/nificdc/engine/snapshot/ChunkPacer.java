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

/** Keeps all paced readings together to one query at a time, and to a tenth of the time. */
final class ChunkPacer {
    private static final int PAUSE_PER_CHUNK = 9;

    /** A chunk that stays open for longer has met an outage, which is no work for the source. */
    private static final Duration LONGEST_CHUNK = Duration.ofMinutes(2);

    /** The same for a table without a key, which is one chunk. */
    private static final Duration LONGEST_SCAN = Duration.ofHours(1);

    /** When the planning of the open chunk began. Its time is counted until it is stored, which is more than its query takes. */
    private @Nullable Instant busySince;

    private Duration longest = LONGEST_CHUNK;
    private Instant pausedUntil = Instant.MIN;

    static boolean isPaced(TableState table) {
        VerificationState.Attempt attempt = table.verification().attempt();
        return attempt != null && attempt.paced();
    }

    /** To be called at each step, with all tables that are being read. */
    void observe(List<TableState> beingRead, Instant now) {
        boolean busy = beingRead.stream()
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

    /** Whether a table may have its next chunk now. If it is paced, no other then may. */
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
