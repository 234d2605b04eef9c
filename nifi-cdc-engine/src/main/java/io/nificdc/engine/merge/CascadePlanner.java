package io.nificdc.engine.merge;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.CascadePlan;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses the foreign key cascades that a merge can apply exactly. The child tables of the other cascades are marked
 * as suspected of drift, so that a comparison repairs them.
 */
final class CascadePlanner {
    private final StateStore store;

    /**
     * The tables whose cascades have made a merge fail. All tables share a merge, so the next one leaves those
     * cascades out.
     */
    private final Set<TableId> failed = new HashSet<>();

    CascadePlanner(StateStore store) {
        this.store = store;
    }

    /**
     * Plans the cascades of one merge. Drift is recorded now, because the state forgets the cascades after the merge.
     */
    CascadePlan plan(ConnectorState state, List<Merge.Step> steps, long upTo) {
        Plan plan = new Plan(state, steps, upTo);
        List<Cascade.Span> chosen = new ArrayList<>();
        for (Merge.Step step : steps) {
            for (Cascade.Span span : plan.table(step).cascades()) {
                if (!span.overlaps(step.after(), upTo) || plan.admits(span, step)) {
                    chosen.add(span);
                }
            }
        }
        failed.clear();
        return chosen.isEmpty() ? CascadePlan.NONE : new CascadePlan(chosen, plan);
    }

    /** Keeps the failed cascades in the next merge, because that merge is smaller and may succeed. */
    void tryAgain() {
        failed.clear();
    }

    private final class Plan implements CascadePlan.Listener {
        private final ConnectorState state;
        private final Map<TableId, Merge.Step> steps = new HashMap<>();
        private final long upTo;
        private final Set<TableId> suspected = new HashSet<>();

        Plan(ConnectorState state, List<Merge.Step> steps, long upTo) {
            this.state = state;
            this.upTo = upTo;
            steps.forEach(step -> this.steps.put(step.generation().table(), step));
        }

        TableState table(Merge.Step step) {
            return requireNonNull(state.tables().get(step.generation().table()));
        }

        boolean admits(Cascade.Span span, Merge.Step step) {
            Cascade cascade = span.cascade();
            Optional<String> obstacle = obstacle(span, step);
            if (obstacle.isPresent()) {
                suspectDrift(cascade.child(), obstacle.get());
            } else if (!span.direct()
                    // A comparison takes account of the cascades within its own table.
                    && !cascade.parent().equals(cascade.child())
                    && mayDiffer(requireNonNull(state.tables().get(cascade.parent())))) {
                suspectDrift(cascade.child(), throughDriftedParent(cascade.parent()));
            }
            return obstacle.isEmpty();
        }

        private Optional<String> obstacle(Cascade.Span span, Merge.Step step) {
            Cascade cascade = span.cascade();
            TableState child = table(step);
            if (failed.contains(cascade.child())) {
                return Optional.of("the destination has failed to find them");
            }
            // A chunk shows the table at an unknown moment, and so does the copy during a replay. Repeating a delete
            // or a SET NULL on such rows is harmless, but a key that a cascade has already updated may be mistaken for
            // the old key of another parent row.
            boolean repeatable = span.direct() && cascade.effect() != Cascade.Effect.UPDATE;
            boolean showsOneMoment = child.replay() == null && (!step.publishes() || (span.direct() && !child.keyed()));
            if (!showsOneMoment && !(repeatable && child.keyed())) {
                return Optional.of("it was being read at the time");
            }
            Merge.Step parent = steps.get(cascade.parent());
            return span.direct()
                            || (parent != null
                                    && !parent.publishes()
                                    && table(parent).capturing()
                                    && table(parent).replay() == null)
                    ? Optional.empty()
                    : Optional.of("the cascade came through " + cascade.parent() + ", which had no current copy");
        }

        private static boolean mayDiffer(TableState table) {
            return table.verification().drift() != null
                    || table.verification().difference() != null
                    || table.isPartial();
        }

        private static String throughDriftedParent(TableId parent) {
            return "the cascade came through " + parent + ", whose copy may differ";
        }

        @Override
        public void suspectDrift(TableId table, String obstacle) {
            if (!suspected.add(table)) {
                return;
            }
            Merge.Step childStep = requireNonNull(steps.get(table));
            long offset = Math.min(
                    upTo,
                    table(childStep).cascades().stream()
                            .mapToLong(Cascade.Span::last)
                            .max()
                            .orElseThrow());
            store.update(current -> current.change(
                    childStep.generation(),
                    child -> child.withVerification(old -> old.suspecting(Cascade.driftBecause(obstacle), offset))));
            for (Merge.Step step : steps.values()) {
                if (table(step).cascades().stream()
                        .anyMatch(span -> !span.direct()
                                && span.cascade().parent().equals(table)
                                && span.overlaps(step.after(), upTo))) {
                    suspectDrift(step.generation().table(), throughDriftedParent(table));
                }
            }
        }

        @Override
        public void failed(TableId table) {
            failed.add(table);
        }
    }
}
