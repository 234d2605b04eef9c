package io.nificdc.engine.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.destination.CascadePlan;
import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.Maintenance;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.MergeTooLargeException;
import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.health.Counter;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.privacy.Purger;
import io.nificdc.engine.privacy.RulePersister;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.rules.HardDeletes;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.CronWindow;
import io.nificdc.engine.runtime.InstallationCheck;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import io.nificdc.engine.verify.VerificationCoordinator;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings all replicating tables up to the checkpoint in one transaction, and publishes finished snapshots with it. */
public final class Merger {
    private final ConnectorContext context;
    private final Destination destination;
    private final CronWindow window;
    private final DeleteRules deletes;
    private final InstallationCheck installation;
    private final StagingCleaner stagingCleaner;
    private final RulePersister keeper;
    private final Purger purger;
    private final VerificationCoordinator verifications;
    private final CascadePlanner cascades;
    private final StatusWriter status;
    private final PublishBackoff holds = new PublishBackoff();
    private final MergeSizeLimit limit = new MergeSizeLimit();
    private boolean audited;
    private boolean resumed;
    private long mergesSeen;

    /** A warehouse that has just been queried is awake, so a sweep costs nothing more until it is finished. */
    private boolean maySweep;

    /** The count of merges at the last tidying. That waits a step, so that a merge is reported first, and another node may have made it. */
    private long tidiedAfter = -1;

    public Merger(
            ConnectorContext context,
            Destination destination,
            CronWindow window,
            DeleteRules deletes,
            Duration statusHeartbeat) {
        this.context = context;
        this.deletes = deletes;
        this.destination = destination;
        this.window = window;
        this.installation = new InstallationCheck(context.state(), destination);
        this.stagingCleaner = new StagingCleaner(context, destination);
        this.keeper = new RulePersister(context, destination, deletes);
        this.purger = new Purger(context, destination, deletes);
        this.verifications = new VerificationCoordinator(context);
        this.cascades = new CascadePlanner(context.state());
        this.status = new StatusWriter(context, destination.status().orElse(StatusSink.NONE), statusHeartbeat);
    }

    /** Merges if there is a need and the time is right, working from one read of the state. */
    public Optional<MergeReport> step() {
        ConnectorState state = context.state().read();
        Position checkpoint = state.checkpoint();
        if (checkpoint == null) {
            return Optional.empty();
        }
        if (state.merges() < mergesSeen) {
            // The destination is a new one, or a backup.
            purger.forget();
        }
        mergesSeen = state.merges();
        if (!audited || destination.control().hasVanished()) {
            CheckResult.requireAll(destination.check());
            audited = installation.audit(state).isPresent();
            maySweep = true;
            status.forget();
            tidiedAfter = -1;
            return Optional.empty();
        }
        if (!state.privacy().recalled()) {
            installation.recall(state);
            return Optional.empty();
        }
        keeper.keep(state);
        if (tidiedAfter != state.merges()) {
            tidiedAfter = state.merges();
            destination.maintenance().ifPresent(Maintenance::run);
        }
        if (state.isRereading()) {
            status.writeChanges(state);
            return Optional.empty();
        }
        Instant now = context.clock().instant();
        rememberWindow(state, now);

        List<TableState> due = state.tables().values().stream()
                .filter(table -> isDue(table, checkpoint, state.merged()) && !holds.isHeld(table, now))
                .toList();
        boolean open = window.isOpen(now);
        if (!open && window.distantOpening(now).isPresent()) {
            context.health().noteClosedWindow();
        }
        if (!due.isEmpty()
                && (open
                        || state.stream().awaitsMerge()
                        || due.stream().anyMatch(table -> table.readyToJoin(checkpoint)))) {
            Optional<MergeReport> report = audit(state).flatMap(catalog -> merge(state, catalog, due));
            report.ifPresent(done -> purgeAfterMerge());
            return report;
        }
        if (open || maySweep) {
            maySweep = cleanUp();
        }
        status.writeChanges(state);
        if (due.isEmpty()) {
            status.beatIfDue(context.state().update(current -> current.mergedUpTo(checkpoint)), now);
            if (open) {
                window.skipUpTo(context.clock().instant());
            }
        }
        return Optional.empty();
    }

    /** At once, so that readers hardly ever see a column that the merge has only set aside. */
    private void purgeAfterMerge() {
        try {
            if (purger.isDue()) {
                cleanUp();
            }
        } catch (UnavailableException e) {
            ErrorLog.log(Merger.class, "Excluded values cannot be erased yet", e);
            // The merge is done, and has to be reported.
            context.reporter()
                    .report(Reporter.Level.WARNING, "Excluded values have yet to be erased: " + e.getMessage());
        }
    }

    /** Returns whether there is more to do. */
    private boolean cleanUp() {
        boolean moreToSweep = stagingCleaner.sweepIfDue();
        return purger.purgeIfDue() || moreToSweep;
    }

    /** Merges record their position, but idle tables have none. So one that is stopped records it for its successor. */
    public void recordPosition() {
        ConnectorState state = context.state().read();
        Position merged = state.merged();
        if (audited && merged != null) {
            status.beforeMerge(state);
            audit(state)
                    .filter(catalog -> !merged.equals(catalog.position()) && catalog.watermark() <= merged.offset())
                    .ifPresent(catalog -> destination
                            .merges()
                            .commit(new Merge(state.installation(), catalog.merges(), merged, List.of())));
        }
    }

    /** The sweep comes first, so that no merge passes a table that has stopped and still has a watermark. */
    private Optional<ControlState> audit(ConnectorState state) {
        stagingCleaner.retryIfDue();
        stagingCleaner.sweepIfDue();
        return installation.audit(state);
    }

    private void rememberWindow(ConnectorState state, Instant now) {
        if (!resumed && state.nextWindow() != 0) {
            window.resume(Instant.ofEpochSecond(state.nextWindow()), now);
        }
        resumed = true;
        window.distantOpening(now)
                .filter(opening -> opening.getEpochSecond() != state.nextWindow())
                .ifPresent(opening -> context.state().update(current -> current.withNextWindow(opening)));
    }

    private boolean isDue(TableState table, Position checkpoint, @Nullable Position merged) {
        if (!table.capturing()) {
            return table.dropped() && deletes.onTruncate() == DeleteRule.OnTruncate.DELETE_ROWS;
        }
        if (table.phase() != TablePhase.INCREMENTAL_REPLICATION || table.replay() != null) {
            return table.readyToJoin(checkpoint);
        }
        return merged == null
                || !table.alterations().isEmpty()
                || table.verification().needsPruning()
                || table.verification().isReadyAt(checkpoint)
                || (table.lastChangeOrCascade() > merged.offset() && checkpoint.isAfter(merged));
    }

    private Optional<MergeReport> merge(ConnectorState state, ControlState catalog, List<TableState> due) {
        Instant began = context.clock().instant();
        MergePlan plan = plan(state, catalog, due);
        if (catalog.watermark() > plan.upTo().offset() || plan.steps().isEmpty()) {
            return Optional.empty();
        }
        Map<TableId, Merge.Step> steps =
                plan.steps().stream().collect(toMap(step -> step.generation().table(), step -> step));
        if (plan.steps().stream().anyMatch(Merge.Step::publishes)) {
            keeper.writeAgain();
        }
        CascadePlan carriedOut = cascades.plan(state, plan.steps(), plan.upTo().offset());
        // Planning the cascades may have raised doubts, which a connector that takes over has to find in the view.
        status.beforeMerge(context.state().read());
        try {
            Optional<MergeReport> report = destination
                    .merges()
                    .commit(new Merge(state.installation(), catalog.merges(), plan.upTo(), plan.steps(), carriedOut))
                    .map(results -> new MergeReport(plan.upTo(), results));
            report.ifPresent(done -> finish(state, steps, done, catalog.merges() + 1, began));
            return report;
        } catch (TableException trouble) {
            blame(steps, trouble);
            return Optional.empty();
        } catch (UnavailableException e) {
            steps.keySet().forEach(table -> context.counts().add(Counter.RETRIES, table, 1));
            if (e instanceof MergeTooLargeException && limit.canShrink()) {
                cascades.tryAgain();
            }
            Optional<TableException> culprit =
                    e instanceof MergeTooLargeException strain ? limit.shrink(strain) : Optional.empty();
            if (culprit.isPresent()) {
                blame(steps, culprit.get());
                return Optional.empty();
            }
            verifications.mergeFailed(plan.steps(), e);
            throw e;
        }
    }

    /** A snapshot that ends past the limit is all that some merges have to do, and cannot be made smaller. */
    private MergePlan plan(ConnectorState state, ControlState catalog, List<TableState> due) {
        Position checkpoint = requireNonNull(state.checkpoint());
        HardDeletes hard = state.privacy().remembered().hardDeletes();
        limit.note(state);
        Function<Position, MergePlan> upTo =
                end -> MergePlan.of(due, catalog, checkpoint, end, table -> deletes.of(table, hard), verifications);
        MergePlan limited = upTo.apply(limit.upTo(checkpoint, catalog.watermark()));
        return limited.steps().isEmpty() ? upTo.apply(checkpoint) : limited;
    }

    private void blame(Map<TableId, Merge.Step> steps, TableException trouble) {
        Merge.Step step = requireNonNull(steps.get(trouble.table()));
        if (!verifications.cancelsVerification(step, trouble)) {
            setAside(step, trouble);
        }
    }

    /** A published table cannot be held back, since all that replicate show one commit. */
    private void setAside(Merge.Step step, TableException trouble) {
        Generation generation = step.generation();
        if (step.opening() instanceof Merge.Opening.Dropped) {
            context.reporter()
                    .report(
                            Reporter.Level.ERROR,
                            "Table " + generation.table() + " has been dropped, but its copy keeps its rows: "
                                    + trouble.reason());
            context.state().update(current -> current.change(generation, table -> table.withDropped(false)));
        } else if (trouble.isHold() && step.publishes()) {
            holds.hold(generation, context.clock().instant());
            context.state()
                    .update(current -> current.change(
                            generation, held -> held.withNotes(notes -> notes.withObstacle(trouble.reason()))));
        } else {
            context.state().update(current -> current.stop(generation, trouble));
        }
    }

    private void finish(
            ConnectorState before, Map<TableId, Merge.Step> steps, MergeReport report, long merges, Instant began) {
        Position checkpoint = requireNonNull(before.checkpoint());
        Instant now = context.clock().instant();
        report.tables()
                .forEach(result -> verifications.announce(
                        requireNonNull(before.tables().get(result.table())),
                        requireNonNull(steps.get(result.table())),
                        result,
                        now));
        report.tables().forEach(result -> context.counts().add(Counter.MERGES, result.table(), 1));
        ConnectorState finished = context.state().update(current -> {
            ConnectorState changed =
                    current.mergedUpTo(report.position()).withMerges(Math.max(current.merges(), merges));
            for (Merge.Result result : report.tables()) {
                Merge.Step step = requireNonNull(steps.get(result.table()));
                changed = changed.change(
                        step.generation(),
                        table -> verifications.conclude(
                                merged(table, step, report.position(), result.rows()), step, result, now));
            }
            return changed;
        });
        limit.grow();
        // A merge that stopped short of the checkpoint, or leaves a reading to prune, goes on in the same window.
        boolean alterationIsLeft = finished.tables().values().stream()
                .flatMap(table -> table.alterations().stream())
                .anyMatch(left -> left.offset() <= checkpoint.offset());
        if (!alterationIsLeft
                && !checkpoint.isAfter(report.position())
                && steps.values().stream().allMatch(step -> step.comparison() == null)) {
            window.use(began, context.clock().instant());
        }
        maySweep = true;
    }

    private static TableState merged(TableState table, Merge.Step step, Position position, long rows) {
        boolean emptied = step.opening() instanceof Merge.Opening.Dropped;
        if (emptied && table.capturing()) {
            // It has come back meanwhile, and its snapshot is yet to be published.
            return table;
        }
        return table.withDropped(table.dropped() && !emptied)
                .minusRows(step.generation(), step.sent().after(), step.sent().rows(), position.offset())
                .merged(step.generation(), position)
                .withNotes(notes -> notes.withRows(rows));
    }
}
