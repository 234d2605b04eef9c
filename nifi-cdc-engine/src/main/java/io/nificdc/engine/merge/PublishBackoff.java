package io.nificdc.engine.merge;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Delays the snapshots that the destination is not ready to publish. Each try may wake a warehouse, so the delay
 * doubles.
 */
final class PublishBackoff {
    private static final Backoff PAUSES = new Backoff(Duration.ofSeconds(30), Duration.ofHours(1));

    private record Hold(Generation generation, Duration pause, Instant until) {}

    private final Map<TableId, Hold> holds = new HashMap<>();

    void hold(Generation generation, Instant now) {
        Duration pause = PAUSES.next(find(generation).map(Hold::pause).orElse(Duration.ZERO));
        holds.put(generation.table(), new Hold(generation, pause, now.plus(pause)));
    }

    boolean isHeld(TableState table, Instant now) {
        return table.phase() == TablePhase.SNAPSHOT_REPLICATION
                && find(table.generation())
                        .filter(hold -> now.isBefore(hold.until))
                        .isPresent();
    }

    private Optional<Hold> find(Generation generation) {
        return Optional.ofNullable(holds.get(generation.table())).filter(hold -> hold.generation.equals(generation));
    }
}
