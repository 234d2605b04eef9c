package io.nificdc.engine.merge;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.destination.BulkStaging;
import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.error.TableException;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.Generation;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Drops the journals and load tables that nothing needs any more. */
final class StagingCleaner {
    /**
     * Merges wait during a cleanup, and a first load of many tables leaves as many load tables, so each call drops
     * only a few.
     */
    private static final int LOAD_TABLES_AT_A_TIME = 10;

    private static final Duration RETRY_PAUSE = Duration.ofMinutes(5);

    private final ConnectorContext context;
    private final StateStore store;
    private final ControlStore control;
    private final Staging staging;
    private final Optional<BulkStaging> bulk;
    /**
     * Each table's phase at the last cleanup. While the phases stay the same there is nothing to drop, and no query is
     * needed.
     */
    private @Nullable Map<Generation, TablePhase> cleaned;

    /**
     * When a table was last added, as of the last cleanup. A table that is added and removed between two cleanups
     * changes only this.
     */
    private long lastAddedAtCleanup;

    /** When to try again to drop the tables that the destination has refused to drop. */
    private Instant nextRetry = Instant.MAX;

    StagingCleaner(ConnectorContext context, Destination destination) {
        this.context = context;
        this.store = context.state();
        this.control = destination.control();
        this.staging = destination.staging();
        this.bulk = destination.bulkStaging();
    }

    /**
     * Makes the next cleanup retry the refused drops. Call this only before a merge, so that a retry never wakes a
     * warehouse by itself.
     */
    void retryIfDue() {
        if (context.clock().instant().isAfter(nextRetry)) {
            nextRetry = Instant.MAX;
            cleaned = null;
        }
    }

    /** Drops what has become obsolete, and returns whether load tables are left for the next call. The state must be older than the session. */
    boolean cleanIfDue(ConnectorState state) {
        Map<Generation, TablePhase> phases = phases(state);
        if (phases.equals(cleaned) && state.lastAddedAt() == lastAddedAtCleanup) {
            return false;
        }
        List<Generation> left = control.read().map(this::clean).orElse(List.of());
        cleaned = new HashMap<>(phases);
        left.forEach(cleaned::remove);
        lastAddedAtCleanup = state.lastAddedAt();
        return !left.isEmpty();
    }

    private List<Generation> clean(ControlState controlState) {
        // The state is read after the control state, so that it knows every generation that the destination has.
        ConnectorState state = store.read();
        if (!controlState.installation().equals(state.installation())) {
            return List.of();
        }
        List<Generation> published = new ArrayList<>();
        for (Generation generation : controlState.generations()) {
            TableState table = state.at(generation).orElse(null);
            if (table == null || table.isGenerationFinished()) {
                attempt(() -> staging.dropGeneration(generation));
            } else if (table.phase() == TablePhase.INCREMENTAL_REPLICATION
                    && table.generation().equals(generation)
                    && (cleaned == null || cleaned.get(generation) != table.phase())) {
                published.add(generation);
            }
        }
        return dropLoadTables(published);
    }

    /** Drops some load tables, and returns the generations that are left for the next call. */
    private List<Generation> dropLoadTables(List<Generation> published) {
        Set<Generation> dropped = bulk.filter(unused -> published.size() > 1)
                .map(together -> together.dropLoadTables(published))
                .orElse(Set.of());
        if (!dropped.isEmpty()) {
            return published.stream()
                    .filter(generation -> !dropped.contains(generation))
                    .toList();
        }
        published.stream()
                .limit(LOAD_TABLES_AT_A_TIME)
                .forEach(generation -> attempt(() -> staging.dropLoadTable(generation)));
        return published.stream().skip(LOAD_TABLES_AT_A_TIME).toList();
    }

    private void attempt(Runnable drop) {
        try {
            drop.run();
        } catch (TableException refusal) {
            nextRetry = context.clock().instant().plus(RETRY_PAUSE);
            context.reporter()
                    .report(
                            Reporter.Level.WARNING,
                            "An old journal or load table of " + refusal.table()
                                    + " could not be dropped, and may still hold its values: " + refusal.reason()
                                    + ". Merges go on, and try it again");
        }
    }

    private static Map<Generation, TablePhase> phases(ConnectorState state) {
        return state.tables().values().stream().collect(toMap(TableState::generation, TableState::phase));
    }
}
