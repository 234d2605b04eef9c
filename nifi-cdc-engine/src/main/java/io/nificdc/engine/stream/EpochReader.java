package io.nificdc.engine.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.engine.batch.BatchSink;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.runtime.BatchGroup;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads the log for one epoch: from the checkpoint until a newer epoch begins, a batch is lost or an error occurs. */
final class EpochReader implements AutoCloseable {
    /** Changes are collected for at least this long before they are sent, unless the buffer is full first. */
    private static final long MIN_BUFFER_MILLIS = 200;

    /** Changes are collected for at most this long, or for one and a half of the destination's commit times if that is longer. */
    private static final long MAX_BUFFER_MILLIS = 1000;

    /**
     * Each table's batch costs a FlowFile and a commit however small it is, so the reader collects for longer when
     * many tables change.
     */
    private static final long MILLIS_PER_BATCH = 50;

    enum Outcome {
        /** Nothing was read, because too many batches are waiting for the writer or the epoch is over. */
        BLOCKED,
        SILENT,
        /** The source has sent something short of a commit, which may be no more than its greeting. */
        RECEIVED,
        /** The source has sent a commit, or has said that it has nothing more. */
        ADVANCED
    }

    private final ConnectorContext context;
    private final ConnectorState start;
    private final ChangeStream stream;
    private final ChangeCollector collector;
    private final RuleChangeHandler ruleChanges;
    private final Checkpointer checkpointer;
    private final StartSettings startSettings;
    private final ForeignKeyVisibility foreignKeys;
    private final Duration commitTime;
    private Position sent;
    private boolean hasOutdatedKeys;

    EpochReader(ConnectorContext context, LogReader.Settings settings, ConnectorState start) {
        this.context = context;
        this.start = start;
        this.commitTime = settings.destination().writePacing().commitTime();
        this.startSettings = settings.start();
        this.foreignKeys = new ForeignKeyVisibility(context, settings.source().catalog());
        this.sent = requireNonNull(start.checkpoint());
        this.checkpointer = new Checkpointer(context, start.epoch());
        ColumnRules rules = settings.rules().plus(start.privacy().remembered());
        this.stream = settings.source().log().open(sent.inSource(), followedTables(start, rules));
        ChangeBuffer buffer = new ChangeBuffer();
        TableEvolver evolver =
                new TableEvolver(context.state(), settings, rules, start.epoch(), buffer, this::lastCommit);
        this.ruleChanges = new RuleChangeHandler(context.state(), settings, evolver, start, buffer, this::lastCommit);
        this.collector = new ChangeCollector(
                context,
                start,
                buffer,
                evolver,
                new DdlHandler(context.state(), evolver, start, buffer, this::lastCommit),
                settings.limit().with(settings.destination().valueRange()));
    }

    /**
     * Returns the tables to ask the source for, each with its excluded fields. A table that has never started is left
     * out, because a mistyped name might need rights that the login lacks.
     */
    private static Map<TableId, List<String>> followedTables(ConnectorState state, ColumnRules rules) {
        return state.tables().values().stream()
                .filter(table ->
                        table.phase() != TablePhase.NEW || table.generation().number() > 0)
                .collect(toMap(
                        TableState::table,
                        table -> ColumnSelection.outermost(
                                rules.of(table.table()).excludedFields(table.columnSelection()))));
    }

    /** Applies changed column rules. Call this before the first buffer is read. */
    void applyRules() {
        collector.applyRules(start, ruleChanges);
    }

    boolean isOver(ConnectorState state) {
        return state.epoch() != start.epoch() || checkpointer.hasLostBatch() || hasOutdatedKeys;
    }

    boolean hasCaughtUp(ConnectorState state) {
        return stream.isDrained() && !sent.isAfter(state.checkpoint());
    }

    Map<String, String> viewStateEntries() {
        return stream.viewStateEntries();
    }

    /** Fills one buffer from the log, and sends its batches. */
    Outcome readBuffer(BatchSink batchSink) {
        checkpointer.advance();
        ConnectorState state = context.state().read();
        // The source may discard its log up to the durable checkpoint, unless a table may still need to replay it.
        if (state.epoch() == start.epoch() && !startSettings.mayGoBack(state)) {
            context.durable()
                    .upTo(requireNonNull(state.checkpoint()))
                    .ifPresent(durable -> stream.release(durable.inSource()));
        }
        stream.keepAlive();
        hasOutdatedKeys |= foreignKeys.noticeChangedGrants(state);
        if (hasOutdatedKeys || checkpointer.isFarBehind(commitTime)) {
            return Outcome.BLOCKED;
        }
        collector.dropStoppedTables(state);
        long began = context.clock().millis();
        long remaining = MIN_BUFFER_MILLIS;
        boolean received = false;
        try {
            while (remaining > 0 && !collector.isFull() && stream.poll(collector, remaining)) {
                received = true;
                remaining = bufferMillis() - Math.abs(context.clock().millis() - began);
            }
            Position commit = lastCommit();
            boolean advanced = commit.isAfter(sent) || stream.isDrained();
            send(commit, batchSink);
            return !received ? Outcome.SILENT : advanced ? Outcome.ADVANCED : Outcome.RECEIVED;
        } finally {
            collector.releaseMemory();
        }
    }

    private long bufferMillis() {
        return Math.clamp(
                MILLIS_PER_BATCH * collector.changedTables(),
                MIN_BUFFER_MILLIS,
                Math.max(MAX_BUFFER_MILLIS, commitTime.toMillis() * 3 / 2));
    }

    private Position lastCommit() {
        return stream.lastCommit().on(start.timeline());
    }

    private void send(Position commit, BatchSink batchSink) {
        ChangeBuffer.Content content = collector.drain();
        boolean hasNewResumeToken =
                commit.offset() == sent.offset() && !commit.resumeToken().equals(sent.resumeToken());
        if (content.stateChanges().isEmpty() && !commit.isAfter(sent) && !hasNewResumeToken) {
            return;
        }
        sent = commit;
        BatchGroup batchGroup = checkpointer.open(commit, content);
        content.batches().forEach(batch -> context.inFlightBatches().send(batchGroup, batch, batchSink));
        batchGroup.acknowledge();
    }

    @Override
    public void close() {
        stream.close();
    }
}
