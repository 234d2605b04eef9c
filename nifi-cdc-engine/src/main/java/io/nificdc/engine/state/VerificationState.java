package io.nificdc.engine.state;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Merge;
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
 * The state of a table's comparisons with its source. A comparison scans the table as a snapshot does, but into the
 * journal and while the table keeps replicating. A run of Verify Tables or a suspected drift starts one.
 *
 * @param scanCount how many scans have been begun, which is also the number of the latest
 * @param requestedAction the action that a run of Verify Tables is still waiting for
 * @param scheduled whether that run was started by the schedule, and not by the operator
 * @param drift the suspected drift, which stays until a comparison or a snapshot has shown or made the copy right
 * @param driftOffset the offset of the newest suspected drift that still calls for a comparison, or 0
 * @param pausedUntil suspected drift starts no scan before this time, in epoch seconds
 * @param attempt the comparison that is under way, or null
 * @param failedAttempts how many attempts in a row have failed
 * @param needsPruning whether the journal still holds rows for a scan that is over
 * @param lastResult the result of the last run, or why a comparison was given up
 * @param difference the last result that was DIFFERENT, until the copy is known to be right again
 */
@RecordBuilder
public record VerificationState(
        int scanCount,
        @Nullable Action requestedAction,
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

    private static final int MAX_FAILED_ATTEMPTS = 3;
    private static final long MIN_PAUSE_SECONDS = 5;
    /** The pause after a scan is this many times its length, so suspected drift takes about a tenth of the time. */
    private static final int PAUSE_PER_SCAN = 10;

    /** The pause is capped because a scan may only seem long, as when its chunks had to wait for the destination. */
    private static final long MAX_PAUSE_SECONDS = 3600;

    private static final long PAUSE_AFTER_GIVING_UP_SECONDS = 600;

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
     * A comparison that is under way.
     *
     * @param start the journal keeps the changes above this offset, because the rows that they touch cannot be
     *     compared
     * @param begunAt when the scan began, in epoch seconds
     * @param seconds how long the scan has run, without stops and outages of the source
     * @param servesRequest whether a run of Verify Tables was waiting when the scan began, and so gets its result
     * @param repairs whether differences are repaired
     * @param paced whether the chunks are fetched one at a time, with pauses between them
     */
    public record Attempt(
            long start,
            long begunAt,
            long seconds,
            boolean servesRequest,
            boolean repairs,
            boolean paced,
            ScanProgress progress) {

        /**
         * Returns true if the scan must begin again because the source has lost commits at this offset. A repair would
         * overwrite what is left of them, and a scan that began before the loss cannot detect it. A paced scan that
         * only reports goes on all the same, because it takes long and no pause follows it.
         */
        private boolean restartsForLostCommitsAt(long offset) {
            return repairs || (offset > start && !paced);
        }

        private Attempt with(long took, ScanProgress reached) {
            return new Attempt(start, begunAt, took, servesRequest, repairs, paced, reached);
        }
    }

    /**
     * Records the operator's own request. A paced or scheduled scan is dropped, so that the operator need not wait.
     */
    public VerificationState ask(Action action) {
        return edit(builder -> {
            builder.requestedAction(action);
            builder.scheduled(false);
            builder.failedAttempts(0);
            if (attempt != null && (attempt.paced || scheduled)) {
                dropAttempt(builder);
            }
        });
    }

    public VerificationState schedule(Action action) {
        return requestedAction != null
                ? this
                : edit(builder -> {
                    builder.requestedAction(action);
                    builder.scheduled(true);
                    builder.failedAttempts(0);
                });
    }

    /** Returns true if a run that the operator started is waiting for this table. */
    public boolean isRequested() {
        return requestedAction != null && !scheduled;
    }

    /**
     * Records suspected drift. A scan under way begins again if it covers fewer rows than are suspected now. Lost commits
     * may restart it too, and they end the pause between scans, because the operator needs to learn of them soon.
     */
    public VerificationState suspecting(SuspectedDrift raised, long offset) {
        SuspectedDrift both = drift == null ? raised : drift.and(raised);
        return edit(builder -> {
            builder.drift(both);
            builder.driftOffset(Math.max(driftOffset, offset));
            builder.pausedUntil(raised.repairs() ? pausedUntil : 0);
            if ((attempt != null && !raised.repairs() && attempt.restartsForLostCommitsAt(offset))
                    || !(ranges().isEmpty() || ranges().equals(both.ranges()))) {
                dropAttempt(builder);
            }
        });
    }

    /** Returns the rows that the current scan covers, or an empty list if it covers all. */
    public List<RowRange> ranges() {
        return attempt == null || attempt.servesRequest || drift == null || difference != null
                ? List.of()
                : drift.ranges();
    }

    /**
     * Returns true if the copy may hold commits that the source has lost, so that only the operator may have it
     * overwritten.
     */
    public boolean awaitsOperator() {
        return drift != null && !drift.repairs();
    }

    /** Stops waiting for the operator, because the copy is gone or the operator has asked to overwrite it. */
    VerificationState released() {
        return !awaitsOperator()
                ? this
                : edit(builder -> {
                    builder.drift(null);
                    builder.driftOffset(0);
                });
    }

    /** Returns true if changes are known to have been missed, and the comparison that would repair them has failed. */
    public boolean needsSnapshot() {
        return drift != null && drift.repairs() && driftOffset == 0 && attempt == null;
    }

    public boolean isDriftCheckDue(Instant now) {
        return driftOffset != 0 && now.getEpochSecond() >= pausedUntil;
    }

    public boolean isDue(Instant now) {
        return attempt == null && (requestedAction != null || isDriftCheckDue(now));
    }

    /**
     * Begins a comparison. A {@code partial} copy lacks rows because of the operator's settings, so suspected drift
     * alone does not make the comparison repair it.
     */
    public VerificationState begin(long start, boolean paced, boolean partial, Instant now) {
        boolean repairs = awaitsOperator()
                ? requestedAction == Action.REPAIR && !scheduled
                : requestedAction == Action.REPAIR || (drift != null && !partial);
        return edit(builder -> {
            builder.scanCount(scanCount + 1);
            // An offset of an earlier timeline may lie ahead of the present log.
            builder.driftOffset(Math.min(driftOffset, start));
            builder.attempt(new Attempt(
                    start, now.getEpochSecond(), 0, requestedAction != null, repairs, paced, ScanProgress.UNPLANNED));
        });
    }

    VerificationState withProgress(UnaryOperator<ScanProgress> change) {
        return attempt == null ? this : with(attempt.with(attempt.seconds, change.apply(attempt.progress)));
    }

    /** Adds to the time that the current scan has taken. */
    public VerificationState scannedFor(long seconds) {
        return attempt == null ? this : with(attempt.with(attempt.seconds + seconds, attempt.progress));
    }

    private VerificationState with(Attempt changed) {
        return edit(builder -> builder.attempt(changed));
    }

    /** Returns true if a merge up to this position includes every change that the scan may have seen. */
    public boolean isReadyAt(Position position) {
        Long end = attempt == null ? null : attempt.progress.end();
        return end != null && end <= position.offset();
    }

    /** Forgets the scan because its journal is given up. A requested comparison begins again later. */
    VerificationState abandoned() {
        return attempt == null
                ? this
                : edit(builder -> {
                    builder.attempt(null);
                    builder.needsPruning(false);
                });
    }

    /** Drops a failed scan so that it is tried again, unless it has failed too often or a retry cannot help. */
    public VerificationState failedAttempt(TableException error, Instant now) {
        return error.needsSnapshot() && !error.isHold() && failedAttempts + 1 < MAX_FAILED_ATTEMPTS
                ? edit(builder -> {
                    dropAttempt(builder);
                    builder.failedAttempts(failedAttempts + 1);
                })
                : giveUp(error.reason(), now);
    }

    /**
     * Gives the comparison up, but keeps any suspected drift. A paced scan is tried again after a pause, because its
     * table may be too large for a snapshot.
     */
    public VerificationState giveUp(String reason, Instant now) {
        return edit(builder -> {
            builder.requestedAction(null);
            builder.scheduled(false);
            builder.failedAttempts(0);
            builder.lastResult(VerificationResult.unchecked(reason, now));
            if (attempt != null) {
                builder.driftOffset(attempt.paced ? driftOffset : 0);
                builder.pausedUntil(now.getEpochSecond()
                        + Math.clamp(attempt.seconds, PAUSE_AFTER_GIVING_UP_SECONDS, MAX_PAUSE_SECONDS));
                dropAttempt(builder);
            }
        });
    }

    /**
     * Records the result of the comparison. If a {@code partial} copy only lacks rows, the suspected drift is cleared,
     * because those rows are known to be missing.
     */
    public VerificationState compared(VerificationResult found, boolean partial) {
        Attempt done = requireNonNull(attempt);
        boolean differs = found.outcome() == VerificationResult.Outcome.DIFFERENT;
        return edit(builder -> {
            if (done.servesRequest) {
                builder.requestedAction(null);
                builder.scheduled(false);
            }
            if (driftOffset <= done.start && (!differs || awaitsOperator() || partial)) {
                builder.driftOffset(0);
                builder.drift(!differs || (partial && found.differences() == found.missing()) ? null : drift);
            }
            builder.pausedUntil(found.at()
                    + Math.clamp(done.paced ? 0 : PAUSE_PER_SCAN * done.seconds, MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS));
            builder.failedAttempts(0);
            builder.lastResult(done.servesRequest || differs || difference != null ? found : lastResult);
            builder.difference(null);
            dropAttempt(builder);
        });
    }

    /** Clears suspected drift and known differences, because a snapshot makes the copy right. */
    VerificationState supersededBySnapshot(Instant now) {
        return edit(builder -> {
            builder.drift(null);
            builder.driftOffset(0);
            builder.difference(null);
            builder.lastResult(
                    difference == null
                            ? lastResult
                            : VerificationResult.unchecked("it differed, and has had a new snapshot", now));
        });
    }

    /** Returns the number of the oldest scan whose rows the journal must keep. */
    public int oldestLiveScan() {
        return attempt == null ? scanCount + 1 : scanCount;
    }

    /** Returns the rows of the table's journal that a comparison still needs. */
    public Merge.RetainedRows retainedRows() {
        return new Merge.RetainedRows(
                oldestLiveScan(), attempt == null ? Long.MAX_VALUE : attempt.start(), needsPruning);
    }

    /** Records a merge that has pruned the rows of all scans before this one. */
    public VerificationState prunedBefore(int scan) {
        return needsPruning && scan >= oldestLiveScan() ? edit(builder -> builder.needsPruning(false)) : this;
    }

    private VerificationState edit(Consumer<VerificationStateBuilder> change) {
        VerificationStateBuilder builder = VerificationStateBuilder.builder(this);
        change.accept(builder);
        return builder.build();
    }

    private static void dropAttempt(VerificationStateBuilder builder) {
        builder.attempt(null).needsPruning(true);
    }
}
