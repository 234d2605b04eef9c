package io.nificdc.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.core.MemoryStorage;
import io.nificdc.core.health.Condition;
import io.nificdc.core.state.Phase;
import io.nificdc.core.state.State;
import io.nificdc.core.state.StateConditions;
import io.nificdc.core.state.StateStore;
import io.nificdc.core.state.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What must hold at every moment of a simulation: guarantees 3, 4 and 10. */
final class Invariants {
    private final MemoryStorage storage;
    private final StateStore observer;
    private final ModelSource source;
    private final ModelDestination destination;
    private int checkedVersion;
    private long mergedEntries;

    Invariants(MemoryStorage storage, ModelSource source, ModelDestination destination) {
        this.storage = storage;
        this.observer = new StateStore(storage, (level, message) -> {});
        this.source = source;
        this.destination = destination;
    }

    /** For a reinstall, whose state begins without one. */
    void forgetMergedPosition() {
        mergedEntries = 0;
    }

    void check() {
        int version = storage.writes() + destination.calls();
        if (version == checkedVersion) {
            return;
        }
        checkedVersion = version;
        State state = observer.read();
        assertThat(ModelSource.entriesBefore(state.merged()))
                .as("merged.position never goes back")
                .isGreaterThanOrEqualTo(mergedEntries);
        mergedEntries = ModelSource.entriesBefore(state.merged());
        assertThat(state.tablesIn(Phase.FAILED))
                .as("passing trouble fails no table")
                .isEmpty();
        long commit = Math.max(ModelSource.entriesBefore(destination.position()), mergedEntries);
        // Where the log lacks changes, a copy may be wrong for as long as health says so.
        if (!destination.expectsDifferences) {
            checkCopies(state, commit);
        }
        checkHealth(state, commit);
    }

    private void checkCopies(State state, long commit) {
        destination
                .copies()
                .forEach((table, copy) -> assertThat(copy.rows())
                        .as("%s shows a state that the source had", table)
                        .isEqualTo(source.rowsAt(table, ModelSource.entriesBefore(copy.position()))));
        for (TableState table : state.tablesIn(Phase.INCREMENTAL_REPLICATION)) {
            if (destination.hasPublished(table.generation())) {
                assertThat(destination.copies().get(table.table()).rows())
                        .as("%s shows the same commit as the others", table.table())
                        .isEqualTo(source.rowsAt(table.table(), commit));
            }
        }
    }

    /** A table without a condition has a copy, which shows the last merge's commit. */
    private void checkHealth(State state, long commit) {
        List<Condition> conditions = StateConditions.of(state, Set.of());
        for (TableState table : state.tables().values()) {
            boolean isCalledHealthy = conditions.stream()
                    .noneMatch(condition ->
                            condition.table() == null || table.table().equals(condition.table()));
            // Nothing can know of a deleted destination before the next query.
            if (isCalledHealthy && destination.journals().contains(table.generation())) {
                assertThat(destination.copies().get(table.table()))
                        .as("%s has no condition, so it is current", table.table())
                        .isNotNull()
                        .extracting(copy -> settled(table, copy.rows()))
                        .isEqualTo(settled(table, source.rowsAt(table.table(), commit)));
            }
        }
    }

    private Map<Long, Long> settled(TableState table, Map<Long, Long> rows) {
        Map<Long, Long> settled = new HashMap<>(rows);
        settled.keySet().removeAll(destination.leftToTheNextMerge(table.table()));
        return settled;
    }
}
