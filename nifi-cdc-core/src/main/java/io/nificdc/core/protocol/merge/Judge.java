package io.nificdc.core.protocol.merge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nificdc.core.destination.Judgement;
import io.nificdc.core.destination.Merge;
import io.nificdc.core.model.Doubt;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.Reporter;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.protocol.DifferenceReport;
import io.nificdc.core.protocol.Node;
import io.nificdc.core.state.Snapshot;
import io.nificdc.core.state.TableState;
import io.nificdc.core.state.Verdict;
import io.nificdc.core.state.Verification;
import java.time.Instant;
import java.util.List;

/** The merger's part in comparing tables: what a step keeps in its journal, when it judges, and what comes of that. */
final class Judge {
    /** All tables share a merge, so a comparison that breaks it each time must not hold them up for ever. */
    private static final int MOST_FAILED_MERGES = 3;

    private final Node node;
    private int failedMerges;

    Judge(Node node) {
        this.node = node;
    }

    /** To be called after the catalog has been read. If a later merge prunes the reading, this one then loses its compare-and-set. */
    Merge.Step plan(Merge.Step step, TableState table, Position upTo) {
        Verification verification = table.verification();
        Verification.Attempt attempt = verification.attempt();
        Merge.Kept kept =
                new Merge.Kept(verification.oldestLiveReading(), attempt == null ? Long.MAX_VALUE : attempt.start());
        if (attempt == null
                || !verification.isReadyAt(upTo)
                || !node.state().read().isReading(table.readingName())) {
            return step.keeping(kept, null);
        }
        Doubt doubt = verification.doubt();
        Snapshot.Reading whole =
                requireNonNullElse(attempt.progress().reading(), new Snapshot.Reading(0, attempt.start()));
        return step.keeping(
                kept,
                new Judgement(
                        verification.readings(),
                        whole.offset(),
                        attempt.progress().rows(),
                        whole.id(),
                        attempt.repairs(),
                        verification.ranges(),
                        doubt == null ? null : doubt.truncated()));
    }

    /** Changes the state for one step of a merge that is done. */
    TableState conclude(TableState table, Merge.Step step, Merge.Result result, Instant now) {
        failedMerges = 0;
        Judgement judgement = step.judgement();
        if (judgement == null || !isAbout(table, judgement)) {
            return table.withVerification(old -> old.prunedBefore(step.kept().oldestReading()));
        }
        Judgement.Finding finding = result.finding();
        if (finding == null) {
            return table.withVerification(old -> old.setBack(
                    TableException.reload(
                            table.table(),
                            "it was truncated meanwhile, its key is not unique, or its journal has lost rows"),
                    now));
        }
        Verdict verdict = verdict(judgement, finding, now);
        TableState judged = table.withVerification(old -> old.judged(verdict, table.isPartial()));
        // A reading of some rows says nothing of the others.
        if (!judgement.ranges().isEmpty()) {
            return judged;
        }
        return verdict.outcome() == Verdict.Outcome.DIFFERENT
                ? judged
                : judged.withNotes(notes -> notes.withCaveat(null));
    }

    private static boolean isAbout(TableState table, Judgement judgement) {
        return table.verification().attempt() != null && table.verification().readings() == judgement.reading();
    }

    private static Verdict verdict(Judgement judgement, Judgement.Finding finding, Instant now) {
        return new Verdict(
                now.getEpochSecond(),
                finding.compared(),
                finding.missing(),
                finding.changed(),
                finding.extra(),
                judgement.repairs(),
                null);
    }

    /** Differences that a doubt has led to and repaired were expected, so they raise no bulletin. */
    void announce(TableState before, Merge.Step step, Merge.Result result, Instant now) {
        Judgement judgement = step.judgement();
        Judgement.Finding finding = result.finding();
        if (judgement != null && finding != null) {
            Verdict verdict = verdict(judgement, finding, now);
            boolean alarming = verdict.differences() > 0
                    && (requireNonNull(before.verification().attempt()).answers() || !judgement.repairs());
            Doubt doubt = before.verification().doubt();
            node.reporter()
                    .report(
                            alarming ? Reporter.Level.WARNING : Reporter.Level.INFO,
                            "Table " + before.table() + " has been compared with its source: " + verdict.counts()
                                    + (alarming && doubt != null ? ". It was known that " + doubt.reason() : "")
                                    + (verdict.outcome() == Verdict.Outcome.DIFFERENT
                                            ? ". " + Verdict.HOW_TO_REPAIR
                                            : ""));
            if (alarming) {
                node.differences().offer(new DifferenceReport(before.table(), verdict, finding.samples()));
            }
        }
    }

    /** True if the comparison has taken the blame. Trouble that a snapshot mends is the table's own. */
    boolean takesBlame(Merge.Step step, TableException trouble) {
        boolean blamed = step.judgement() != null && (!trouble.mendedBySnapshot() || trouble.isHold());
        if (blamed) {
            giveUp(List.of(step), trouble.reason());
        }
        return blamed;
    }

    void mergeFailed(List<Merge.Step> steps, UnavailableException failure) {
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
