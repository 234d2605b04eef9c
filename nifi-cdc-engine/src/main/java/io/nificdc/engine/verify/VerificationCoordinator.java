package io.nificdc.engine.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.DifferenceReport;
import io.nificdc.engine.state.ScanProgress;
import io.nificdc.engine.state.TableState;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import java.time.Instant;
import java.util.List;

/** The merger's part in comparing tables: what a step keeps in its journal, when it judges, and what comes of that. */
public final class VerificationCoordinator {
    /** All tables share a merge, so a comparison that breaks it each time must not hold them up for ever. */
    private static final int MOST_FAILED_MERGES = 3;

    private final ConnectorContext node;
    private int failedMerges;

    public VerificationCoordinator(ConnectorContext node) {
        this.node = node;
    }

    /** To be called after the catalog has been read. If a later merge prunes the reading, this one then loses its compare-and-set. */
    public Merge.Step plan(Merge.Step step, TableState table, Position upTo) {
        VerificationState verification = table.verification();
        VerificationState.Attempt attempt = verification.attempt();
        Merge.Kept kept =
                new Merge.Kept(verification.oldestLiveReading(), attempt == null ? Long.MAX_VALUE : attempt.start());
        if (attempt == null
                || !verification.isReadyAt(upTo)
                || !node.state().read().isReading(table.readingName())) {
            return step.keeping(kept, null);
        }
        SuspectedDrift doubt = verification.doubt();
        ScanProgress.Reading whole =
                requireNonNullElse(attempt.progress().reading(), new ScanProgress.Reading(0, attempt.start()));
        return step.keeping(
                kept,
                new ComparisonRequest(
                        verification.readings(),
                        whole.offset(),
                        attempt.progress().rows(),
                        whole.id(),
                        attempt.repairs(),
                        verification.ranges(),
                        doubt == null ? null : doubt.truncated()));
    }

    /** Changes the state for one step of a merge that is done. */
    public TableState conclude(TableState table, Merge.Step step, Merge.Result result, Instant now) {
        failedMerges = 0;
        ComparisonRequest judgement = step.judgement();
        if (judgement == null || !isAbout(table, judgement)) {
            return table.withVerification(old -> old.prunedBefore(step.kept().oldestReading()));
        }
        ComparisonRequest.Finding finding = result.finding();
        if (finding == null) {
            return table.withVerification(old -> old.setBack(
                    TableException.reload(
                            table.table(),
                            "it was truncated meanwhile, its key is not unique, or its journal has lost rows"),
                    now));
        }
        VerificationResult verdict = verdict(judgement, finding, now);
        TableState judged = table.withVerification(old -> old.judged(verdict, table.isPartial()));
        // A reading of some rows says nothing of the others.
        if (!judgement.ranges().isEmpty()) {
            return judged;
        }
        return verdict.outcome() == VerificationResult.Outcome.DIFFERENT
                ? judged
                : judged.withNotes(notes -> notes.withCaveat(null));
    }

    private static boolean isAbout(TableState table, ComparisonRequest judgement) {
        return table.verification().attempt() != null && table.verification().readings() == judgement.reading();
    }

    private static VerificationResult verdict(
            ComparisonRequest judgement, ComparisonRequest.Finding finding, Instant now) {
        return new VerificationResult(
                now.getEpochSecond(),
                finding.compared(),
                finding.missing(),
                finding.changed(),
                finding.extra(),
                judgement.repairs(),
                null);
    }

    /** Differences that a doubt has led to and repaired were expected, so they raise no bulletin. */
    public void announce(TableState before, Merge.Step step, Merge.Result result, Instant now) {
        ComparisonRequest judgement = step.judgement();
        ComparisonRequest.Finding finding = result.finding();
        if (judgement != null && finding != null) {
            VerificationResult verdict = verdict(judgement, finding, now);
            boolean alarming = verdict.differences() > 0
                    && (requireNonNull(before.verification().attempt()).answers() || !judgement.repairs());
            SuspectedDrift doubt = before.verification().doubt();
            node.reporter()
                    .report(
                            alarming ? Reporter.Level.WARNING : Reporter.Level.INFO,
                            "Table " + before.table() + " has been compared with its source: " + verdict.counts()
                                    + (alarming && doubt != null ? ". It was known that " + doubt.reason() : "")
                                    + (verdict.outcome() == VerificationResult.Outcome.DIFFERENT
                                            ? ". " + VerificationResult.HOW_TO_REPAIR
                                            : ""));
            if (alarming) {
                node.differences().offer(new DifferenceReport(before.table(), verdict, finding.samples()));
            }
        }
    }

    /** True if the comparison has taken the blame. Trouble that a snapshot mends is the table's own. */
    public boolean takesBlame(Merge.Step step, TableException trouble) {
        boolean blamed = step.judgement() != null && (!trouble.mendedBySnapshot() || trouble.isHold());
        if (blamed) {
            giveUp(List.of(step), trouble.reason());
        }
        return blamed;
    }

    public void mergeFailed(List<Merge.Step> steps, UnavailableException failure) {
        List<Merge.Step> judging =
                steps.stream().filter(step -> step.judgement() != null).toList();
        if (!judging.isEmpty() && ++failedMerges >= MOST_FAILED_MERGES) {
            failedMerges = 0;
            giveUp(judging, "its merge failed: " + failure.getMessage());
        }
    }

    private void giveUp(List<Merge.Step> steps, String reason) {
        Instant now = node.clock().instant();
        for (Merge.Step step : steps) {
            node.state()
                    .update(state -> state.change(
                            step.generation(),
                            table -> isAbout(table, requireNonNull(step.judgement()))
                                    ? table.withVerification(old -> old.giveUp(reason, now))
                                    : table));
        }
    }
}
