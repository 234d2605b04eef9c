package io.nificdc.engine.state;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.ScanId;
import io.nificdc.api.model.TableId;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's place in the state machine.
 *
 * @param generation the one that is being loaded, or that the destination table shows
 * @param claimed the highest generation number that has been given out. Readers take them for alterations
 * @param fingerprint of the copied columns at the checkpoint, or 0 if the generation has not started
 * @param declared the fingerprint of the source's declaration at the checkpoint
 * @param start the log up to this offset is covered by the snapshot
 * @param lastChange the offset of the newest change in the journals
 * @param journaled for each journal that has rows which no merge has seen
 * @param snapshot present in SNAPSHOT_REPLICATION alone
 * @param alterations those up to the checkpoint, in order
 * @param replay present from the start of a re-read or an adoption until the merge that ends it
 * @param adoptable whether nothing has happened yet that calls for a snapshot
 * @param keyed whether the copy has a key
 * @param dropped whether the source has dropped it. Unless it is replicating, only until a merge has deleted its rows
 * @param cascades those that a merge has yet to carry out in it, or that its comparison has to allow for
 * @param upgraded whether an earlier release filled its copy, and the reader has yet to ask the source what that means
 */
@RecordBuilder
public record TableState(
        Generation generation,
        int claimed,
        TablePhase phase,
        long fingerprint,
        long declared,
        long start,
        long lastChange,
        List<JournalRowCount> journaled,
        @Nullable ScanProgress snapshot,
        List<PendingSchemaChange> alterations,
        ColumnSelection columnSelection,
        @Nullable Replay replay,
        boolean adoptable,
        boolean keyed,
        boolean dropped,
        ResnapshotHistory resnapshots,
        VerificationState verification,
        List<Cascade.Span> cascades,
        boolean upgraded,
        TableNotes notes) {

    public static TableState added(TableId table, long addedAt) {
        return new TableState(
                new Generation(table, addedAt, 0),
                0,
                TablePhase.NEW,
                0,
                0,
                0,
                0,
                List.of(),
                null,
                List.of(),
                ColumnSelection.ALL,
                null,
                true,
                false,
                false,
                ResnapshotHistory.NONE,
                VerificationState.NONE,
                List.of(),
                false,
                TableNotes.NONE);
    }

    public TableId table() {
        return generation.table();
    }

    /** Whether its copy is known to lack changes that it was told to go without. */
    public boolean isPartial() {
        return notes.partialReason() != null;
    }

    /** Whether changes go to its journal. */
    public boolean capturing() {
        return phase == TablePhase.SNAPSHOT_REPLICATION || phase == TablePhase.INCREMENTAL_REPLICATION;
    }

    /** Whether a generation is its present one, or may come to follow that. */
    public boolean owns(Generation other) {
        return other.equals(generation) || (other.supersedes(generation) && !other.supersedes(newestClaim()));
    }

    public Generation newestClaim() {
        return new Generation(table(), generation.addedAt(), claimed);
    }

    /** The generation whose journal takes the changes after the checkpoint. */
    public Generation atCheckpoint() {
        return alterations.isEmpty() ? generation : alterations.getLast().generation();
    }

    /** Whether its generation will never be used again. One that is only claimed is NEW too, but has its life ahead. */
    public boolean isGenerationFinished() {
        return phase == TablePhase.FAILED || (phase == TablePhase.NEW && fingerprint != 0);
    }

    public boolean readyToPublish(Position checkpoint) {
        return snapshot != null && snapshot.end() != null && snapshot.end() <= checkpoint.offset();
    }

    /** Whether a merge up to here would end its snapshot or its replay. */
    public boolean readyToJoin(Position checkpoint) {
        return readyToPublish(checkpoint) || (replay != null && replay.until() <= checkpoint.offset());
    }

    /** Whether it was adopted, and no merge has brought it up to date since. */
    public boolean isYetToCatchUp() {
        return replay != null && replay.basis() != Replay.Basis.CURRENT;
    }

    /** Reserves a generation for a snapshot, so that no two planners prepare the same one. */
    public TableState claim(Generation next, long logEnd) {
        return edit(table -> {
            table.generation(next);
            table.claimed(next.number());
            table.fingerprint(0);
            table.start(logEnd);
        });
    }

    /** Reserves {@link #newestClaim} for an alteration. */
    public TableState claimNext() {
        return edit(table -> table.claimed(claimed + 1));
    }

    public TableState startSnapshot(ReplicationSpec spec, long offset, Instant now) {
        return edit(table -> {
            begin(table, TablePhase.SNAPSHOT_REPLICATION, spec);
            table.start(offset);
            table.snapshot(ScanProgress.UNPLANNED);
            table.upgraded(false);
            table.resnapshots(resnapshots.started(now));
            table.verification(verification.supersededBySnapshot(now));
            table.notes((resnapshots.due() ? notes : notes.withReason(null)).forNewSnapshot());
        });
    }

    /** Starts on what the destination holds. No snapshot covers any of the log. */
    public TableState adopt(ReplicationSpec spec, Replay catchUp) {
        return inherit(spec).startingAt(0).withReplay(catchUp);
    }

    /** Goes on where an earlier installation stopped. */
    public TableState inherit(ReplicationSpec spec) {
        return edit(table -> {
            begin(table, TablePhase.INCREMENTAL_REPLICATION, spec);
            table.notes(TableNotes.NONE);
        });
    }

    /** Moves to the empty journal of {@link #newestClaim}. */
    public TableState renewed() {
        return edit(table -> {
            table.generation(newestClaim());
            table.lastChange(0);
            table.journaled(List.of());
            table.verification(verification.abandoned());
        });
    }

    /** What a new timeline does to a table that has no journal in it. */
    public TableState interrupted(@Nullable Position merged) {
        return capturing() ? backfill("the reader has moved to another position", merged) : this;
    }

    public TableState startingAt(long offset) {
        return edit(table -> table.start(offset));
    }

    public TableState withReplay(@Nullable Replay present) {
        return edit(table -> {
            table.replay(present);
            table.verification(present == null ? verification : verification.abandoned());
        });
    }

    public TableState voidUpTo(long offset) {
        return replay == null ? this : withReplay(replay.voidUpTo(offset));
    }

    /** How far its snapshot has come, or the reading that it is to be compared with. */
    public @Nullable ScanProgress scanProgress() {
        VerificationState.Attempt attempt = verification.attempt();
        return attempt == null ? snapshot : attempt.progress();
    }

    public ScanId scanId() {
        return verification.attempt() == null
                ? new ScanId.Snapshot(generation)
                : new ScanId.Comparison(table(), generation.addedAt(), verification.scanCount());
    }

    public TableState withScanProgress(UnaryOperator<ScanProgress> change) {
        return snapshot == null
                ? withVerification(old -> old.withProgress(change))
                : edit(table -> table.snapshot(change.apply(requireNonNull(snapshot))));
    }

    public TableState withVerification(UnaryOperator<VerificationState> change) {
        VerificationState changed = change.apply(verification);
        return changed.equals(verification) ? this : edit(table -> table.verification(changed));
    }

    public Optional<JournalRowCount> journaledIn(Generation journal) {
        return journaled.stream()
                .filter(rows -> rows.generation() == journal.number())
                .findAny();
    }

    /** Counts a stored batch whose newest change is at an offset, unless it brings nothing new. */
    public TableState plusBatch(JournalRowCount batch, long offset) {
        JournalRowCount earlier = journaled.stream()
                .filter(rows -> rows.generation() == batch.generation())
                .findAny()
                .orElse(null);
        if (offset < lastChange
                || (offset == lastChange && earlier != null && batch.lastOrdinal() <= earlier.lastOrdinal())) {
            return this;
        }
        return changedAt(offset)
                .edit(table -> table.journaled(Stream.concat(
                                journaled.stream().filter(rows -> !rows.equals(earlier)),
                                Stream.of(earlier == null ? batch : earlier.plus(batch)))
                        .toList()));
    }

    /** Forgets the rows that a merge of a journal has looked for, and all of older journals. */
    public TableState minusRows(Generation journal, long after, long rows, long upTo) {
        return edit(table -> table.journaled(journaled.stream()
                .map(old -> old.generation() == journal.number() ? old.minus(after, rows, upTo) : old)
                .filter(left -> left.rows() > 0 && left.generation() >= journal.number())
                .toList()));
    }

    public TableState changedAt(long offset) {
        return edit(table -> table.lastChange(Math.max(lastChange, offset)));
    }

    public TableState cascaded(Cascade.Span span) {
        return capturing() ? edit(table -> table.cascades(span.addTo(cascades))) : this;
    }

    /** The offset of the newest change that a merge has to make, be it in the journal or yet to be derived. */
    public long lastChangeOrCascade() {
        return cascades.stream().mapToLong(Cascade.Span::last).reduce(lastChange, Math::max);
    }

    /** A write of the state whose outcome is unknown is made again. */
    public TableState altered(PendingSchemaChange alteration, ReplicationSpec heir) {
        return !capturing() || !alteration.generation().supersedes(atCheckpoint())
                ? this
                : edit(table -> {
                    table.alterations(Stream.concat(alterations.stream(), Stream.of(alteration))
                            .toList());
                    table.fingerprint(heir.schema().fingerprint());
                    table.declared(heir.source().fingerprint());
                    table.verification(verification.abandoned());
                });
    }

    public TableState withColumnSelection(ColumnSelection chosen) {
        return edit(table -> table.columnSelection(chosen));
    }

    public TableState withUpgraded(boolean pending) {
        return edit(table -> table.upgraded(pending));
    }

    public TableState withDropped(boolean gone) {
        return edit(table -> table.dropped(gone));
    }

    public TableState withNotes(UnaryOperator<TableNotes> change) {
        return edit(table -> table.notes(change.apply(notes)));
    }

    /** Records a merge that took one of its generations in, or found it current. It may have stopped replicating since. */
    public TableState merged(Generation shown, Position position) {
        return !capturing()
                ? withNotes(old -> old.withAsOf(position))
                : edit(table -> {
                    table.generation(shown);
                    table.phase(TablePhase.INCREMENTAL_REPLICATION);
                    table.snapshot(null);
                    table.alterations(alterations.stream()
                            .filter(later -> later.generation().supersedes(shown))
                            .toList());
                    table.replay(null);
                    VerificationState.Attempt attempt = verification.attempt();
                    long over = Math.min(position.offset(), attempt == null ? Long.MAX_VALUE : attempt.start());
                    table.cascades(
                            cascades.stream().filter(span -> span.last() > over).toList());
                    table.notes((snapshot == null ? notes : notes.withPartialReason(null)).replicating());
                });
    }

    /** Goes back to NEW, or to FAILED. The destination table stays as it was at {@code merged}. */
    TableState stop(TableException trouble, @Nullable Position merged) {
        // A snapshot that starts over for text columns has passed its limits, and each column makes it do so only once.
        boolean startsOver = phase == TablePhase.SNAPSHOT_REPLICATION
                && !trouble.textColumns().isEmpty();
        return stopped(
                        trouble.needsSnapshot() ? TablePhase.NEW : TablePhase.FAILED,
                        capturing() && !startsOver ? resnapshots.needed() : resnapshots,
                        explained(trouble.reason(), merged))
                .withColumnSelection(columnSelection.plusText(trouble.textColumns()));
    }

    /** Goes back to NEW, for a snapshot that nobody has asked for. */
    public TableState heal(String reason, Position merged) {
        return stop(TableException.reload(table(), reason), merged);
    }

    /** Goes back to NEW, for a snapshot that no limit holds up. */
    public TableState backfill(String reason, @Nullable Position merged) {
        return stopped(TablePhase.NEW, ResnapshotHistory.NONE, explained(reason, merged));
    }

    private TableNotes explained(String reason, @Nullable Position merged) {
        TableNotes explained = notes.withReason(reason);
        return phase == TablePhase.INCREMENTAL_REPLICATION && !isYetToCatchUp()
                ? explained.withAsOf(merged)
                : explained;
    }

    public TableState needingSnapshot() {
        return edit(table -> table.adoptable(false));
    }

    /** Goes back to NEW, knowing nothing of what the destination holds. */
    public TableState loseCopy(String reason) {
        return stopped(TablePhase.NEW, ResnapshotHistory.NONE, TableNotes.NONE.withReason(reason))
                .withVerification(VerificationState::released);
    }

    private TableState stopped(TablePhase newPhase, ResnapshotHistory newResnapshots, TableNotes newNotes) {
        return edit(table -> {
            table.generation(newestClaim());
            table.phase(newPhase);
            table.lastChange(0);
            table.journaled(List.of());
            table.cascades(List.of());
            table.snapshot(null);
            table.alterations(List.of());
            table.replay(null);
            table.adoptable(false);
            table.resnapshots(newResnapshots);
            table.verification(verification.abandoned());
            table.notes(newNotes);
        });
    }

    private TableState edit(Consumer<TableStateBuilder> change) {
        TableStateBuilder builder = TableStateBuilder.builder(this);
        change.accept(builder);
        return builder.build();
    }

    private static void begin(TableStateBuilder table, TablePhase first, ReplicationSpec spec) {
        table.phase(first)
                .fingerprint(spec.schema().fingerprint())
                .declared(spec.source().fingerprint())
                .columnSelection(spec.columnSelection())
                .keyed(spec.schema().hasKey())
                .adoptable(false)
                .dropped(false);
    }
}
