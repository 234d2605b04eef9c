package io.nificdc.engine.state;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.RowRange;
import io.nificdc.api.model.SuspectedDrift;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table's comparisons with its source. Each reads the table as a snapshot does, but into its journal and while it goes on replicating.
 *
 * @param scanCount how many have been begun, and so the number of the last
 * @param asked what a run of Verify Tables is still waiting for
 * @param scheduled whether that run was started by the schedule, and not by the operator
 * @param drift stays until a comparison or a snapshot has shown or made the copy right
 * @param driftOffset the offset of the newest doubt that still calls for a comparison, or 0
 * @param pausedUntil a doubt begins no reading before this, in epoch seconds
 * @param failedAttempts how many readings in a row have come to nothing
 * @param lastResult of the last run, or why a reading was given up
 * @param difference the last verdict that was DIFFERENT, until the copy is known to be right again
 * @param needsPruning whether the journal keeps rows for a reading that is over
 */
@RecordBuilder
public record VerificationState(
        int scanCount,
        @Nullable Action asked,
        boolean scheduled,
        @Nullable SuspectedDrift drift,
        long driftOffset,
        long pausedUntil,
        @Nullable Attempt attempt,
        int failedAttempts,
        boolean needsPruning,
        @Nullable VerificationResult lastResult,
        @Nullable VerificationResult difference) {

    public static final VerificationState NONE =
            new VerificationState(0, null, false, null, 0, 0, null, 0, false, null, null);

    private static final int MOST_FAILED_ATTEMPTS = 3;
    private static final long SHORTEST_REST_SECONDS = 5;
    /** So doubts keep a table's reading to about a tenth of the time. */
    private static final int REST_PER_SCAN = 10;

    /** A reading may only seem long, as when the flow was stopped in the middle of it. */
    private static final long LONGEST_REST_SECONDS = 3600;

    private static final long REST_AFTER_GIVING_UP_SECONDS = 600;

    public VerificationState {

        difference = lastResult != null && lastResult.outcome() == VerificationResult.Outcome.DIFFERENT
                ? lastResult
                : difference;
    }

    public enum Action {
        REPORT,
        REPAIR
    }

    /**
     * The reading that is under way.
     *
     * @param start the journal keeps its changes above this offset, since their rows cannot be judged
     * @param begunAt in epoch seconds
     * @param seconds how long its chunks took
     * @param answers whether a run had asked when it began
     * @param paced whether its chunks are read one at a time, with pauses between them
     */
    public record Attempt(
            long start,
            long begunAt,
            long seconds,
            boolean answers,
            boolean repairs,
            boolean paced,
            ScanProgress progress) {

        private Attempt with(long took, ScanProgress reached) {
            return new Attempt(start, begunAt, took, answers, repairs, paced, reached);
        }
    }

    /** For the operator's own run, which does not wait for a paced reading. */
    public VerificationState ask(Action action) {
        return edit(draft -> {
            draft.asked(action);
            draft.scheduled(false);
            draft.failedAttempts(0);
            if (attempt != null && (attempt.paced || scheduled)) {
                dropAttempt(draft);
            }
        });
    }

    public VerificationState schedule(Action action) {
        return asked != null
                ? this
                : edit(draft -> {
                    draft.asked(action);
                    draft.scheduled(true);
                    draft.failedAttempts(0);
                });
    }

    /** Whether the operator's own run waits for it. */
    public boolean isRequested() {
        return asked != null && !scheduled;
    }

    /** A reading of fewer rows than are in doubt now begins again. */
    public VerificationState suspecting(SuspectedDrift raised, long offset) {
        SuspectedDrift both = drift == null ? raised : drift.and(raised);
        return edit(draft -> {
            draft.drift(both);
            draft.driftOffset(Math.max(driftOffset, offset));
            if ((attempt != null && attempt.repairs && !raised.repairs())
                    || !(ranges().isEmpty() || ranges().equals(both.ranges()))) {
                dropAttempt(draft);
            }
        });
    }

    /** The rows that the present reading is of. Empty if it is of all. */
    public List<RowRange> ranges() {
        return attempt == null || attempt.answers || drift == null || difference != null ? List.of() : drift.ranges();
    }

    /** Whether the copy may hold commits that the source has lost, so that only the operator may have it overwritten. */
    public boolean awaitsOperator() {
        return drift != null && !drift.repairs();
    }

    /** For a copy that is gone, or that the operator has asked to have overwritten. */
    VerificationState released() {
        return !awaitsOperator()
                ? this
                : edit(draft -> {
                    draft.drift(null);
                    draft.driftOffset(0);
                });
    }

    /** Whether changes are known to be missed, and comparing has failed. */
    public boolean needsSnapshot() {
        return drift != null && drift.repairs() && driftOffset == 0 && attempt == null;
    }

    public boolean isDriftCheckDue(Instant now) {
        return driftOffset != 0 && now.getEpochSecond() >= pausedUntil;
    }

    public boolean isDue(Instant now) {
        return attempt == null && (asked != null || isDriftCheckDue(now));
    }

    /** A copy that is {@code partial} has been left so by the operator's settings, so no doubt alone has it filled. */
    public VerificationState begin(long start, boolean paced, boolean partial, Instant now) {
        boolean repairs = awaitsOperator()
                ? asked == Action.REPAIR && !scheduled
                : asked == Action.REPAIR || (drift != null && !partial);
        return edit(draft -> {
            draft.scanCount(scanCount + 1);
            // An offset of an earlier timeline may lie ahead of the present log.
            draft.driftOffset(Math.min(driftOffset, start));
            draft.attempt(
                    new Attempt(start, now.getEpochSecond(), 0, asked != null, repairs, paced, ScanProgress.UNPLANNED));
        });
    }

    VerificationState withProgress(UnaryOperator<ScanProgress> change) {
        return attempt == null ? this : with(attempt.with(attempt.seconds, change.apply(attempt.progress)));
    }

    public VerificationState readUntil(Instant now) {
        return attempt == null ? this : with(attempt.with(now.getEpochSecond() - attempt.begunAt, attempt.progress));
    }

    private VerificationState with(Attempt changed) {
        return edit(draft -> draft.attempt(changed));
    }

    /** Whether a merge up to here has passed every moment at which a row was read. */
    public boolean isReadyAt(Position position) {
        Long end = attempt == null ? null : attempt.progress.end();
        return end != null && end <= position.offset();
    }

    /** For a journal that is given up. What was asked for is read again later. */
    VerificationState abandoned() {
        return attempt == null
                ? this
                : edit(draft -> {
                    draft.attempt(null);
                    draft.needsPruning(false);
                });
    }

    /** Reads again, unless that has failed too often or cannot help. */
    public VerificationState failedAttempt(TableException trouble, Instant now) {
        return trouble.needsSnapshot() && !trouble.isHold() && failedAttempts + 1 < MOST_FAILED_ATTEMPTS
                ? edit(draft -> {
                    dropAttempt(draft);
                    draft.failedAttempts(failedAttempts + 1);
                })
                : giveUp(trouble.reason(), now);
    }

    /** A doubt outlasts this. A paced reading is tried again after a rest, as its table may be too large for a snapshot. */
    public VerificationState giveUp(String reason, Instant now) {
        return edit(draft -> {
            draft.asked(null);
            draft.scheduled(false);
            draft.failedAttempts(0);
            draft.lastResult(VerificationResult.unchecked(reason, now));
            if (attempt != null) {
                draft.driftOffset(attempt.paced ? driftOffset : 0);
                draft.pausedUntil(now.getEpochSecond()
                        + Math.clamp(attempt.seconds, REST_AFTER_GIVING_UP_SECONDS, LONGEST_REST_SECONDS));
                dropAttempt(draft);
            }
        });
    }

    /** Rows that a {@code partial} copy lacks settle a doubt, as they are known to be missing. */
    public VerificationState compared(VerificationResult found, boolean partial) {
        Attempt done = requireNonNull(attempt);
        boolean differs = found.outcome() == VerificationResult.Outcome.DIFFERENT;
        return edit(draft -> {
            if (done.answers) {
                draft.asked(null);
                draft.scheduled(false);
            }
            if (driftOffset <= done.start && (!differs || awaitsOperator() || partial)) {
                draft.driftOffset(0);
                draft.drift(!differs || (partial && found.differences() == found.missing()) ? null : drift);
            }
            draft.pausedUntil(found.at()
                    + Math.clamp(
                            done.paced ? 0 : REST_PER_SCAN * done.seconds,
                            SHORTEST_REST_SECONDS,
                            LONGEST_REST_SECONDS));
            draft.failedAttempts(0);
            draft.lastResult(done.answers || differs || difference != null ? found : lastResult);
            draft.difference(null);
            dropAttempt(draft);
        });
    }

    /** A snapshot makes the copy right, so nothing that was doubted or found before it counts. */
    VerificationState supersededBySnapshot(Instant now) {
        return edit(draft -> {
            draft.drift(null);
            draft.driftOffset(0);
            draft.difference(null);
            draft.lastResult(
                    difference == null
                            ? lastResult
                            : VerificationResult.unchecked("it differed, and has been read again", now));
        });
    }

    /** The journal needs the rows of this reading and of later ones. */
    public int oldestLiveScan() {
        return attempt == null ? scanCount + 1 : scanCount;
    }

    /** After a merge that kept readings from this one on. */
    public VerificationState prunedBefore(int scan) {
        return needsPruning && scan >= oldestLiveScan() ? edit(draft -> draft.needsPruning(false)) : this;
    }

    private VerificationState edit(Consumer<VerificationStateBuilder> change) {
        VerificationStateBuilder builder = VerificationStateBuilder.builder(this);
        change.accept(builder);
        return builder.build();
    }

    private static void dropAttempt(VerificationStateBuilder draft) {
        draft.attempt(null).needsPruning(true);
    }
}
