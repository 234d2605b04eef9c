package io.nificdc.engine.topic;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.Counter;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.MaskException;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.RecordFormat;
import io.nificdc.api.topic.Subscription;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.engine.runtime.CounterBuffer;
import io.nificdc.engine.topic.PartitionStatus.State;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Loads one partition: it collects rows while at most one flush is on its way. After any trouble it forgets what it has
 * collected, and asks the destination where to go on. Only the polling thread calls it.
 */
final class PartitionLoader {
    private static final long LONGEST_TURN_MILLIS = 1000;
    private static final long FIRST_PAUSE_MILLIS = 500;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;
    private static final long LONGEST_REMEMBER_PAUSE_MILLIS = 1_800_000;
    /** What all partitions of one consumer share. */
    record Surroundings(
            Broker broker,
            Subscription subscription,
            RecordFormat format,
            TopicSettings settings,
            FlushExecutor workers,
            PartitionWarnings warnings,
            TopicStatusWriter statusWriter,
            Reporter reporter,
            CounterBuffer counts,
            InstantSource clock,
            Consumer<TopicLoader.CompletedFlush> stored) {}

    private record Consuming(RecordConverter converter, RowSchema shape) {}

    private final Partition partition;
    private final TableId table;
    private final Surroundings around;
    private final PartitionWriter writer;
    /** Those that may be read again. */
    private final NavigableSet<Long> deadLettered = new TreeSet<>();

    private RejectedRecordSearch bisection = new RejectedRecordSearch();
    private final PartitionProgress progress;
    private PartitionWriter.@Nullable Opened opened;
    private PartitionWriter.@Nullable Truncation truncation;
    private State state = State.STARTING;
    private String trouble = "";
    private @Nullable Consuming consuming;
    private FlushBuffer buffer;
    /** A worker's task. Its result is what to do next on this thread. */
    private @Nullable Future<Runnable> task;
    /** Reading has ended, and this comes once the records before are stored. */
    private @Nullable Runnable afterDrain;

    /** Dead letters are slow, and the group drops a consumer that does not poll. */
    private boolean outOfTime;

    private long sentBytes;
    private LastStoredRecord last = new LastStoredRecord("", TopicTable.NONE, OptionalLong.empty());

    /** Reading begins at the last stored record, to see that the broker still has the same. */
    private boolean checkingLast;

    /** The partition has stopped for gaps, which the broker may change. */
    private boolean hasGaps;

    private long nextToRead;
    private Broker.@Nullable Bookmark bookmark;
    private long pauseMillis;
    private long wakeAtMillis;
    private long rememberPauseMillis;
    private long rememberAtMillis;

    PartitionLoader(Partition partition, TableId table, TopicTable destination, Surroundings around) {
        this.partition = partition;
        this.table = table;
        this.around = around;
        writer = new PartitionWriter(partition, destination, around.broker, around.settings);
        progress = new PartitionProgress(around.clock.millis());
        buffer = new FlushBuffer(table);
    }

    void receive(List<ConsumedRecord> messages, long next) {
        long now = around.clock.millis();
        Consuming current = consuming;
        if (current == null || afterDrain != null) {
            return;
        }
        progress.brokerAnswered(now);
        if (checkingLast && !messages.isEmpty() && last.isReplacedBy(messages.getFirst())) {
            truncation = new PartitionWriter.Truncation(last.topicId(), OptionalLong.empty());
            afterDrain = this::forget;
            return;
        }
        checkingLast = false;
        if (next < nextToRead) {
            around.subscription.seek(partition, nextToRead);
            return;
        }
        outOfTime = false;
        try {
            for (ConsumedRecord message : messages) {
                if (message.offset() < nextToRead) {
                    continue;
                }
                nextToRead = message.offset();
                if (outOfTime
                        || bisection.isFull(buffer)
                        || buffer.bytes() >= around.settings.flush().bytes()) {
                    around.subscription.seek(partition, nextToRead);
                    return;
                }
                if (!take(message, current, now)) {
                    return;
                }
            }
            nextToRead = next;
        } catch (RuntimeException e) {
            afterDrain = () -> retryLater(e);
        }
    }

    /** False if the partition stops at it. */
    private boolean take(ConsumedRecord message, Consuming current, long now) {
        try {
            bisection.requireInnocent(message.offset());
            List<@Nullable Object[]> rows = current.shape.fit(current.converter.convert(message, now));
            if (!rows.isEmpty()) {
                buffer.add(message, current.shape.schema(), rows, now);
            }
        } catch (MaskException e) {
            afterDrain = () -> stop("in the record at offset " + message.offset() + ", " + e.reason());
            return false;
        } catch (BadRecordException e) {
            String deadLetters = around.settings.deadLetterTopic();
            if (deadLetters == null) {
                afterDrain = () -> stop(
                        "the record at offset " + message.offset() + " is bad: " + e.reason()
                                + ". Mend the settings or the table, or set Error Tolerance to all with a Dead Letter Topic. Then start the processor again");
                return false;
            }
            if (!deadLettered.contains(message.offset())) {
                around.broker.sendDeadLetter(deadLetters, partition, message, e.reason());
                around.warnings.countDeadLetter(partition, message.offset(), e.reason());
                deadLettered.add(message.offset());
                outOfTime = around.clock.millis() - now > LONGEST_TURN_MILLIS;
            }
        }
        return true;
    }

    void lostPlace(OptionalLong truncatedTo) {
        if (truncatedTo.isPresent()) {
            truncation = new PartitionWriter.Truncation(last.topicId(), truncatedTo);
        }
        if (afterDrain == null) {
            afterDrain = this::forget;
        }
    }

    void saw(Broker.Extent extent) {
        progress.brokerAnswered(around.clock.millis());
        progress.endsAtLeastAt(extent.end(), around.clock.millis());
        if (opened == null) {
            return;
        }
        boolean isRecreated = !extent.topicId().equals(opened.topicId());
        if (hasGaps
                && task == null
                && (isRecreated || extent.first() > opened.resumption().available())) {
            // The message must name the gap as it is now.
            open();
        } else if (isRecreated && consuming != null && afterDrain == null) {
            afterDrain = this::forget;
        }
    }

    /** Does what is due. Under {@code hurry} that is any flush. */
    void advance(boolean hurry) {
        long now = around.clock.millis();
        if (task != null && task.isDone()) {
            finish(task);
        }
        if (consuming != null && !checkingLast) {
            around.subscription.unread(partition).ifPresent(unread -> progress.endsAtLeastAt(nextToRead + unread, now));
        }
        if (task != null || beginToRememberWarnings(now)) {
            return;
        }
        if (consuming == null) {
            if (state != State.STOPPED && now >= wakeAtMillis) {
                open();
            }
        } else if (buffer.records() == 0) {
            reach(nextToRead);
            if (afterDrain != null) {
                afterDrain.run();
            }
        } else if (hurry
                || state == State.RETRYING
                || afterDrain != null
                || bisection.isFull(buffer)
                || buffer.isDue(around.settings.flush(), now)) {
            flush();
        }
    }

    /** This comes before the partition moves past their records. A role that lacks the right to it loads on all the same. */
    private boolean beginToRememberWarnings(long now) {
        PartitionWriter.Opened current = opened;
        if (current == null || consuming == null || now < rememberAtMillis) {
            return false;
        }
        List<OffsetGap> unknown = around.warnings.asGaps(partition, current.topicId(), table).stream()
                .filter(current::lacks)
                .toList();
        if (unknown.isEmpty()) {
            return false;
        }
        task = around.workers.submit(() -> {
            try {
                PartitionWriter.Opened knowing = current.remember(unknown);
                return () -> opened = knowing;
            } catch (UnavailableException e) {
                return () -> rememberLater(e);
            }
        });
        return true;
    }

    private void rememberLater(UnavailableException failure) {
        rememberPauseMillis = Math.clamp(rememberPauseMillis * 2, FIRST_PAUSE_MILLIS, LONGEST_REMEMBER_PAUSE_MILLIS);
        rememberAtMillis = around.clock.millis() + rememberPauseMillis;
        around.reporter.report(
                Reporter.Level.WARNING,
                "Loading goes on, but only this node knows: "
                        + ErrorLog.explain(PartitionLoader.class, "A warning cannot be remembered", failure));
    }

    private void finish(Future<Runnable> done) {
        task = null;
        sentBytes = 0;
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
        Optional<Broker.Bookmark> own = bookmark();
        PartitionWriter.Truncation found = truncation;
        task = around.workers.submit(() -> {
            PartitionWriter.Opened fresh = writer.open(own, found);
            return () -> begin(fresh);
        });
    }

    private void begin(PartitionWriter.Opened fresh) {
        ResumePoint resumption = fresh.resumption();
        if (!resumption.last().topicId().equals(last.topicId())) {
            bisection = new RejectedRecordSearch();
            deadLettered.clear();
        } else if (last.offset() != TopicTable.NONE && resumption.last().offset() == TopicTable.NONE) {
            around.warnings.add(
                    partition, table + " has lost its rows, so loading begins again at offset " + resumption.offset());
        }
        opened = fresh;
        last = resumption.last();
        truncation = null;
        hasGaps = false;
        if (!fresh.unaccepted().isEmpty()) {
            progress.resumeAt(resumption.offset(), around.clock.millis());
            stopFor(fresh.unaccepted());
            return;
        }
        nextToRead = resumption.available();
        progress.resumeAt(nextToRead, around.clock.millis());
        Broker.Bookmark start = last.bookmark(nextToRead);
        if (last.offset() == TopicTable.NONE || nextToRead > resumption.offset()) {
            // Until there is a row, nothing else remembers where the partition began.
            around.subscription.commit(Map.of(partition, start));
        }
        bookmark = start;
        checkingLast = resumption.canCheckLast();
        around.subscription.seek(partition, checkingLast ? last.offset() : nextToRead);
        consuming = new Consuming(
                new RecordConverter(partition, last.topicId(), around.format, around.settings.tombstones()),
                new RowSchema(fresh.partitionAppender(), around.settings.schematized()));
        // What has failed may fail again, so only progress ends RETRYING.
        if (state != State.RETRYING) {
            state = State.LOADING;
        }
    }

    private void reach(long offset) {
        bookmark = last.bookmark(offset);
        if (progress.reach(offset, around.clock.millis())) {
            state = State.LOADING;
            pauseMillis = 0;
        }
    }

    private void flush() {
        FlushBuffer sent = buffer;
        long after = nextToRead;
        buffer = new FlushBuffer(table);
        sentBytes = sent.bytes();
        task = around.workers.submit(() -> {
            try {
                List<OffsetGap> gaps = writer.append(sent);
                return () -> stored(sent, after, gaps);
            } catch (BadRecordException e) {
                return () -> refused(sent, e.reason());
            }
        });
    }

    private void stored(FlushBuffer sent, long next, List<OffsetGap> gaps) {
        bisection.stored(sent);
        if (opened != null && opened.partitionAppender().runsStatements()) {
            around.statusWriter.noteStatement(partition);
        }
        last = new LastStoredRecord(last.topicId(), sent.lastOffset(), sent.lastMillis());
        reach(next);
        deadLettered.headSet(last.offset()).clear();
        around.stored.accept(new TopicLoader.CompletedFlush(partition, table, sent.records(), sent.lastOffset()));
        if (!gaps.isEmpty()) {
            stopFor(gaps);
        }
    }

    private void refused(FlushBuffer sent, String reason) {
        bisection.refused(sent, reason);
        forget();
        state = State.RETRYING;
        trouble = "the destination refuses a record, which is being looked for: " + reason;
    }

    private void forget() {
        consuming = null;
        afterDrain = null;
        buffer = new FlushBuffer(table);
    }

    private void retryLater(Throwable failure) {
        forget();
        state = State.RETRYING;
        hasGaps = false;
        around.counts.add(Counter.RETRIES, table, 1);
        trouble = ErrorLog.explain(PartitionLoader.class, "Partition " + partition + " will try again", failure);
        pauseMillis = Math.clamp(pauseMillis * 2, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
        wakeAtMillis = around.clock.millis() + pauseMillis;
        around.reporter.report(
                Reporter.Level.WARNING, "Partition " + partition + " is waiting, and will try again: " + trouble);
    }

    private void stopFor(List<OffsetGap> gaps) {
        stop(OffsetGap.explain(gaps));
        hasGaps = true;
    }

    private void stop(String reason) {
        forget();
        hasGaps = false;
        state = State.STOPPED;
        trouble = reason;
        around.reporter.report(Reporter.Level.ERROR, "Partition " + partition + " has stopped: " + trouble);
    }

    /** While a flush is on its way the next grows past the count, so that a slow destination gets larger ones. */
    boolean wantsRecords() {
        return consuming != null
                && afterDrain == null
                && !bisection.isFull(buffer)
                && buffer.bytes() < around.settings.flush().bytes();
    }

    boolean isWorking() {
        return task != null;
    }

    boolean holdsRows() {
        return sentBytes > 0 || buffer.records() > 0;
    }

    long heldBytes() {
        return sentBytes + buffer.bytes();
    }

    /** All before it is stored, or needs no row. */
    Optional<Broker.Bookmark> bookmark() {
        return Optional.ofNullable(bookmark);
    }

    /** @param troubleOfAll why the consumer cannot poll, if it cannot */
    PartitionStatus status(@Nullable String troubleOfAll) {
        long now = around.clock.millis();
        State shown = state;
        String reason = state == State.RETRYING || state == State.STOPPED ? trouble : "";
        if (reason.isEmpty()) {
            reason = troubleOfAll == null ? whyWaiting(now) : troubleOfAll;
            shown = reason.isEmpty() ? state : State.WAITING;
        }
        return new PartitionStatus(
                partition,
                table,
                shown,
                progress.next(),
                troubleOfAll == null ? progress.lag(now) : OptionalLong.empty(),
                progress.isLate(delay(), now),
                reason,
                opened == null
                        ? List.of()
                        : opened.gaps().stream().filter(OffsetGap::accepted).toList());
    }

    private Duration delay() {
        return around.settings
                .flush()
                .time()
                .plus(
                        opened == null
                                ? Duration.ZERO
                                : opened.partitionAppender().delay());
    }

    /** Empty if it is not. */
    private String whyWaiting(long now) {
        if (progress.isSilent(now)) {
            return "its broker does not answer";
        }
        if (!progress.isStalled(delay(), now)) {
            return "";
        }
        return task == null
                ? "its broker has records, but does not send them"
                : "the destination has not answered for minutes";
    }

    /** A flush that is on its way either lands first, or loses to the next owner's lane. */
    void abandon() {
        if (task != null) {
            task.cancel(true);
        }
        around.workers.execute(writer::close);
    }
}
