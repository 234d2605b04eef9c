package io.nificdc.engine.topic;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.Counter;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.MaskException;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.engine.topic.PartitionStatus.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The state machine that loads one partition. Its {@link PartitionReader} buffers rows while its {@link
 * PartitionWriter} has at most one flush under way. After any failure it discards the buffered rows, and asks the
 * destination where to resume. Only the polling thread calls this class.
 */
final class PartitionLoader {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));

    private final Partition partition;
    private final TableId table;
    private final ConsumerContext context;
    private final PartitionWriter writer;
    private final PartitionProgress progress;
    private final WarningRecorder warningRecorder;
    private RejectedRecordSearch search = new RejectedRecordSearch();
    private DeadLetterSender deadLetters;
    private PartitionWriter.@Nullable Opened opened;
    private PartitionWriter.@Nullable Truncation truncation;
    private State state = State.STARTING;
    private String error = "";

    /** The reader is null before the partition is open, and while it waits for a retry or has stopped. */
    private @Nullable PartitionReader reader;

    /** The task that a worker is running. Its result is the action to run next on the polling thread. */
    private @Nullable Future<Runnable> task;

    /** Once reading has ended, the action to run after the rows that were read before have been stored. */
    private @Nullable Runnable afterDrain;

    private long flushingBytes;
    private LastStoredRecord lastStored = new LastStoredRecord("", TopicTable.NONE, OptionalLong.empty());
    private Broker.@Nullable GroupOffset offsetToCommit;
    private boolean stoppedForGaps;
    private Duration retryDelay = Duration.ZERO;
    private long retryAtMillis;

    PartitionLoader(Partition partition, TableId table, TopicTable destination, ConsumerContext context) {
        this.partition = partition;
        this.table = table;
        this.context = context;
        writer = new PartitionWriter(partition, destination, context.broker(), context.settings());
        progress = new PartitionProgress(nowMillis());
        warningRecorder = new WarningRecorder(partition, table, context);
        deadLetters = new DeadLetterSender(partition, context);
    }

    void receive(List<ConsumedRecord> records, long offsetAfter) {
        if (reader == null || afterDrain != null) {
            return;
        }
        long now = nowMillis();
        progress.brokerAnswered(now);
        reader.receive(records, offsetAfter, now).ifPresent(this::endReading);
    }

    private void endReading(PartitionReader.End end) {
        switch (end) {
            case PartitionReader.LogTruncated() -> {
                truncation = new PartitionWriter.Truncation(lastStored.topicId(), OptionalLong.empty());
                afterDrain = this::discardReader;
            }
            case PartitionReader.RecordRefused(String reason) -> afterDrain = () -> stop(reason);
            case PartitionReader.ReadFailed(RuntimeException cause) -> afterDrain = () -> retryLater(cause);
        }
    }

    void offsetOutOfRange(OptionalLong truncatedTo) {
        if (truncatedTo.isPresent()) {
            truncation = new PartitionWriter.Truncation(lastStored.topicId(), truncatedTo);
        }
        if (afterDrain == null) {
            afterDrain = this::discardReader;
        }
    }

    /** Takes the offsets that {@link BrokerMonitor} has fetched, which also reveal a recreated topic. */
    void updateOffsets(Broker.PartitionOffsets offsets) {
        long now = nowMillis();
        progress.brokerAnswered(now);
        progress.endsAtLeastAt(offsets.end(), now);
        if (opened == null) {
            return;
        }
        boolean isRecreated = !offsets.topicId().equals(opened.topicId());
        if (stoppedForGaps
                && task == null
                && (isRecreated || offsets.first() > opened.resumePoint().firstAvailable())) {
            // The gap has changed, and the user needs its current name to accept it.
            open();
        } else if (isRecreated && reader != null && afterDrain == null) {
            afterDrain = this::discardReader;
        }
    }

    /** Completes a finished task, and starts the next one that is due. With {@code flushNow}, any flush is due. */
    void advance(boolean flushNow) {
        long now = nowMillis();
        if (task != null && task.isDone()) {
            finish(task);
        }
        PartitionReader current = reader;
        if (current == null) {
            if (task == null && state != State.STOPPED && now >= retryAtMillis) {
                open();
            }
            return;
        }
        current.fetchLag().ifPresent(lag -> progress.endsAtLeastAt(current.nextOffset() + lag, now));
        if (task != null || startRecordingWarnings(now)) {
            return;
        }
        if (!current.hasRows()) {
            markLoadedUpTo(current.nextOffset());
            if (afterDrain != null) {
                afterDrain.run();
            }
        } else if (flushNow || state == State.RETRYING || afterDrain != null || current.isFlushDue(now)) {
            flush(current);
        }
    }

    /** Stores warnings before the partition moves past their records. Returns whether it has started a task. */
    private boolean startRecordingWarnings(long now) {
        PartitionWriter.Opened current = requireNonNull(opened);
        List<OffsetGap> warnings = warningRecorder.due(current, now);
        if (warnings.isEmpty()) {
            return false;
        }
        task = context.workers().submit(() -> {
            try {
                PartitionWriter.Opened updated = current.remember(warnings);
                return () -> opened = updated;
            } catch (UnavailableException e) {
                return () -> warningRecorder.retryLater(e);
            }
        });
        return true;
    }

    private void finish(Future<Runnable> done) {
        task = null;
        flushingBytes = 0;
        try {
            if (done.state() == Future.State.SUCCESS) {
                done.resultNow().run();
            } else if (done.exceptionNow() instanceof MaskException refusal) {
                stop(refusal.reason());
            } else {
                retryLater(done.exceptionNow());
            }
        } catch (UnavailableException e) {
            retryLater(e);
        }
    }

    private void open() {
        Optional<Broker.GroupOffset> own = offsetToCommit();
        PartitionWriter.Truncation found = truncation;
        task = context.workers().submit(() -> {
            PartitionWriter.Opened fresh = writer.open(own, found);
            return () -> onOpened(fresh);
        });
    }

    private void onOpened(PartitionWriter.Opened fresh) {
        ResumePoint resumePoint = fresh.resumePoint();
        if (!resumePoint.last().topicId().equals(lastStored.topicId())) {
            // The search and the dead-letter sender remember offsets, which under a new topic id belong to other
            // records.
            search = new RejectedRecordSearch();
            deadLetters = new DeadLetterSender(partition, context);
        } else if (lastStored.offset() != TopicTable.NONE && resumePoint.last().offset() == TopicTable.NONE) {
            context.warnings()
                    .add(
                            partition,
                            table + " has lost its rows, so loading begins again at offset " + resumePoint.offset());
        }
        opened = fresh;
        lastStored = resumePoint.last();
        truncation = null;
        stoppedForGaps = false;
        if (fresh.unaccepted().isEmpty()) {
            startReading(fresh);
        } else {
            progress.resumeAt(resumePoint.offset(), nowMillis());
            stopFor(fresh.unaccepted());
        }
    }

    private void startReading(PartitionWriter.Opened fresh) {
        long first = fresh.resumePoint().firstAvailable();
        progress.resumeAt(first, nowMillis());
        Broker.GroupOffset start = lastStored.groupOffset(first);
        if (lastStored.offset() == TopicTable.NONE
                || first > fresh.resumePoint().offset()) {
            // Until a row is stored, only the group's offset records where loading began.
            context.subscription().commit(Map.of(partition, start));
        }
        offsetToCommit = start;
        PartitionReader started = new PartitionReader(partition, table, fresh, search, deadLetters, context);
        started.seekToStart();
        reader = started;
        // The failure may happen again, so only progress ends RETRYING.
        if (state != State.RETRYING) {
            state = State.LOADING;
        }
    }

    private void markLoadedUpTo(long offset) {
        offsetToCommit = lastStored.groupOffset(offset);
        if (progress.reach(offset, nowMillis())) {
            state = State.LOADING;
            retryDelay = Duration.ZERO;
        }
    }

    private void flush(PartitionReader current) {
        FlushBuffer sent = current.takeBuffer();
        long offsetAfter = current.nextOffset();
        flushingBytes = sent.bytes();
        task = context.workers().submit(() -> {
            try {
                List<OffsetGap> gaps = writer.append(sent);
                return () -> onStored(sent, offsetAfter, gaps);
            } catch (BadRecordException e) {
                return () -> onRejected(sent, e.reason());
            }
        });
    }

    private void onStored(FlushBuffer sent, long offsetAfter, List<OffsetGap> gaps) {
        search.stored(sent);
        if (opened != null && opened.appender().runsStatements()) {
            context.statusWriter().noteStatement(partition);
        }
        lastStored = new LastStoredRecord(lastStored.topicId(), sent.lastOffset(), sent.lastMillis());
        markLoadedUpTo(offsetAfter);
        deadLetters.forgetBefore(lastStored.offset());
        context.flushListener()
                .accept(new TopicLoader.CompletedFlush(partition, table, sent.records(), sent.lastOffset()));
        if (!gaps.isEmpty()) {
            stopFor(gaps);
        }
    }

    private void onRejected(FlushBuffer sent, String reason) {
        search.rejected(sent, reason);
        discardReader();
        state = State.RETRYING;
        error = "the destination refuses a record, which is being looked for: " + reason;
    }

    /** Drops the buffered rows. Unless the partition is stopped, it is then opened again. */
    private void discardReader() {
        reader = null;
        afterDrain = null;
    }

    private void retryLater(Throwable failure) {
        discardReader();
        state = State.RETRYING;
        stoppedForGaps = false;
        context.counts().add(Counter.RETRIES, table, 1);
        error = ErrorLog.explain(PartitionLoader.class, "Partition " + partition + " will try again", failure);
        retryDelay = BACKOFF.next(retryDelay);
        retryAtMillis = nowMillis() + retryDelay.toMillis();
        context.reporter()
                .report(Reporter.Level.WARNING, "Partition " + partition + " is waiting, and will try again: " + error);
    }

    private void stopFor(List<OffsetGap> gaps) {
        stop(OffsetGap.explain(gaps));
        stoppedForGaps = true;
    }

    private void stop(String reason) {
        discardReader();
        stoppedForGaps = false;
        state = State.STOPPED;
        error = reason;
        context.reporter().report(Reporter.Level.ERROR, "Partition " + partition + " has stopped: " + error);
    }

    boolean wantsRecords() {
        return reader != null && afterDrain == null && !reader.isFull();
    }

    boolean isWorking() {
        return task != null;
    }

    boolean holdsRows() {
        return flushingBytes > 0 || (reader != null && reader.hasRows());
    }

    long heldBytes() {
        return flushingBytes + (reader == null ? 0 : reader.bufferedBytes());
    }

    /** Returns the offset before which every record is stored or needs no row. */
    Optional<Broker.GroupOffset> offsetToCommit() {
        return Optional.ofNullable(offsetToCommit);
    }

    /** Returns the status. The poll error is why the whole consumer cannot poll, or null if it can. */
    PartitionStatus status(@Nullable String pollError) {
        long now = nowMillis();
        Duration delay = context.settings()
                .flush()
                .time()
                .plus(opened == null ? Duration.ZERO : opened.appender().delay());
        State shown = state;
        String reason = state == State.RETRYING || state == State.STOPPED ? error : "";
        if (reason.isEmpty()) {
            reason = pollError == null ? progress.whyWaiting(isWorking(), delay, now) : pollError;
            shown = reason.isEmpty() ? state : State.WAITING;
        }
        return new PartitionStatus(
                partition,
                table,
                shown,
                progress.next(),
                pollError == null ? progress.lag(now) : OptionalLong.empty(),
                progress.isLate(delay, now),
                reason,
                opened == null ? List.of() : opened.accepted());
    }

    /** Gives the partition up. A flush that is under way either commits before the next owner's appender or fails. */
    void abandon() {
        if (task != null) {
            task.cancel(true);
        }
        context.workers().execute(writer::close);
    }

    private long nowMillis() {
        return context.clock().millis();
    }
}
