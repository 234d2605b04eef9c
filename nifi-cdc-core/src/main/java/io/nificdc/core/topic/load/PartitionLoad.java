package io.nificdc.core.topic.load;

import io.nificdc.core.model.Counter;
import io.nificdc.core.model.Counts;
import io.nificdc.core.model.Reporter;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.topic.BadRecordException;
import io.nificdc.core.topic.Broker;
import io.nificdc.core.topic.MaskException;
import io.nificdc.core.topic.Message;
import io.nificdc.core.topic.Partition;
import io.nificdc.core.topic.RecordFormat;
import io.nificdc.core.topic.Subscription;
import io.nificdc.core.topic.TopicSettings;
import io.nificdc.core.topic.TopicTable;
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
final class PartitionLoad {
    private static final long LONGEST_TURN_MILLIS = 1000;
    private static final long FIRST_PAUSE_MILLIS = 500;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;
    /** NiFi shows a bulletin for five minutes. */
    private static final long REMINDER_MILLIS = 240_000;

    /** What all partitions of one consumer share. */
    record Surroundings(
            Broker broker,
            Subscription subscription,
            RecordFormat format,
            TopicSettings settings,
            Workers workers,
            Warnings warnings,
            Reporter reporter,
            Counts counts,
            Consumer<TopicLoader.Stored> stored) {}

    private enum Phase {
        STARTING,
        LOADING,
        RETRYING,
        STOPPED
    }

    private record Reading(String topicId, RecordConverter converter, RowShape shape) {}

    private final Partition partition;
    private final TableId table;
    private final Surroundings around;
    private final PartitionWriter writer;
    /** Those that may be read again. */
    private final NavigableSet<Long> deadLettered = new TreeSet<>();

    private Bisection bisection = new Bisection();
    private String lastTopicId = "";

    private Phase phase = Phase.STARTING;
    private String trouble = "";
    private @Nullable Reading reading;
    private Shipment buffer;
    /** A worker's task. Its result is what to do next on this thread. */
    private @Nullable Future<Runnable> task;
    /** Reading has ended, and this comes once the records before are stored. */
    private @Nullable Runnable afterDrain;

    /** Dead letters are slow, and the group drops a consumer that does not poll. */
    private boolean outOfTime;

    private long sentBytes;
    private long storedOffset = TopicTable.NONE;
    private long nextToRead;
    private Broker.@Nullable Bookmark bookmark;
    private long pauseMillis;
    private long wakeAtMillis;

    PartitionLoad(Partition partition, TableId table, TopicTable destination, Surroundings around) {
        this.partition = partition;
        this.table = table;
        this.around = around;
        writer = new PartitionWriter(
                partition, destination, around.broker, around.settings, loss -> around.warnings.add(partition, loss));
        buffer = new Shipment(table);
    }

    void receive(List<Message> messages, long next) {
        long now = System.currentTimeMillis();
        Reading current = reading;
        if (current == null || afterDrain != null) {
            return;
        }
        outOfTime = false;
        try {
            for (Message message : messages) {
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
    private boolean take(Message message, Reading current, long now) {
        try {
            bisection.requireInnocent(message.offset());
            List<@Nullable Object[]> rows = current.shape.fit(current.converter.convert(message, now));
            if (!rows.isEmpty()) {
                buffer.add(message.offset(), current.shape.schema(), rows, now);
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
                outOfTime = System.currentTimeMillis() - now > LONGEST_TURN_MILLIS;
            }
        }
        return true;
    }

    void lostPlace(OptionalLong truncatedTo) {
        truncatedTo.ifPresent(offset -> around.warnings.add(
                partition,
                "the broker's log was cut back to offset " + offset
                        + " after it had been read further. Records that take the offsets from there to "
                        + (nextToRead - 1) + " again may be missed"));
        if (afterDrain == null) {
            afterDrain = this::forget;
        }
    }

    /** Does what is due. Under {@code hurry} that is any flush. */
    void advance(boolean hurry) {
        long now = System.currentTimeMillis();
        if (task != null && task.isDone()) {
            finish(task);
        }
        if (task != null) {
            return;
        }
        if (phase == Phase.STOPPED) {
            remind(now);
        } else if (reading == null) {
            if (now >= wakeAtMillis) {
                open();
            }
        } else if (buffer.records() == 0) {
            bookmark = new Broker.Bookmark(nextToRead, Resumption.note(reading.topicId, storedOffset));
            if (afterDrain != null) {
                afterDrain.run();
            }
        } else if (hurry
                || afterDrain != null
                || bisection.isFull(buffer)
                || buffer.isDue(around.settings.flush(), now)) {
            flush(reading.topicId);
        }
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
        task = around.workers.submit(() -> {
            PartitionWriter.Opened opened = writer.open();
            return () -> begin(opened);
        });
    }

    private void begin(PartitionWriter.Opened opened) {
        Resumption resumption = opened.resumption();
        if (!opened.topicId().equals(lastTopicId)) {
            lastTopicId = opened.topicId();
            bisection = new Bisection();
            deadLettered.clear();
        }
        if (storedOffset != TopicTable.NONE
                && opened.lane().storedOffset() == TopicTable.NONE
                && !opened.lane().hasEarlierTopic()) {
            around.warnings.add(
                    partition, table + " has lost its rows, so loading begins again at offset " + resumption.offset());
        }
        storedOffset = opened.lane().storedOffset();
        nextToRead = resumption.offset();
        if (resumption.refusal() != null) {
            stop(resumption.refusal());
            return;
        }
        if (resumption.warning() != null) {
            around.warnings.add(partition, resumption.warning());
        }
        Broker.Bookmark start = new Broker.Bookmark(nextToRead, Resumption.note(opened.topicId(), storedOffset));
        if (storedOffset == TopicTable.NONE) {
            // Until there is a row, nothing else remembers where the partition began.
            around.subscription.commit(Map.of(partition, start));
        }
        bookmark = start;
        around.subscription.seek(partition, nextToRead);
        reading = new Reading(
                opened.topicId(),
                new RecordConverter(partition, opened.topicId(), around.format, around.settings.tombstones()),
                new RowShape(opened.lane(), around.settings.schematized()));
        phase = Phase.LOADING;
    }

    private void flush(String topicId) {
        Shipment sent = buffer;
        Broker.Bookmark after = new Broker.Bookmark(nextToRead, Resumption.note(topicId, sent.lastOffset()));
        buffer = new Shipment(table);
        sentBytes = sent.bytes();
        task = around.workers.submit(() -> {
            try {
                writer.append(sent);
            } catch (BadRecordException e) {
                return () -> {
                    bisection.refused(sent, e.reason());
                    forget();
                };
            }
            return () -> {
                bisection.stored(sent);
                storedOffset = sent.lastOffset();
                bookmark = after;
                deadLettered.headSet(storedOffset).clear();
                pauseMillis = 0;
                around.stored.accept(new TopicLoader.Stored(partition, table, sent.records(), sent.lastOffset()));
            };
        });
    }

    private void forget() {
        reading = null;
        afterDrain = null;
        buffer = new Shipment(table);
    }

    private void retryLater(Throwable failure) {
        forget();
        phase = Phase.RETRYING;
        around.counts.add(Counter.RETRIES, table, 1);
        trouble = failure instanceof UnavailableException
                ? String.valueOf(failure.getMessage())
                : "Unexpected trouble: " + failure;
        pauseMillis = Math.clamp(pauseMillis * 2, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
        wakeAtMillis = System.currentTimeMillis() + pauseMillis;
        around.reporter.report(
                Reporter.Level.WARNING, "Partition " + partition + " is waiting, and will try again: " + trouble);
    }

    private void stop(String reason) {
        forget();
        phase = Phase.STOPPED;
        trouble = reason;
        wakeAtMillis = 0;
    }

    private void remind(long now) {
        if (now >= wakeAtMillis) {
            wakeAtMillis = now + REMINDER_MILLIS;
            around.reporter.report(Reporter.Level.ERROR, "Partition " + partition + " has stopped: " + trouble);
        }
    }

    /** While a flush is on its way the next grows past the count, so that a slow destination gets larger ones. */
    boolean wantsRecords() {
        return reading != null
                && afterDrain == null
                && !bisection.isFull(buffer)
                && buffer.bytes() < around.settings.flush().bytes();
    }

    boolean isRetrying() {
        return phase == Phase.RETRYING;
    }

    boolean isStopped() {
        return phase == Phase.STOPPED;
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

    /** In records, if it is known. */
    OptionalLong lag() {
        Broker.Bookmark done = bookmark;
        OptionalLong unread = reading == null ? OptionalLong.empty() : around.subscription.unread(partition);
        return done == null || unread.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(0, unread.getAsLong()) + nextToRead - done.offset());
    }

    String describe() {
        OptionalLong lag = lag();
        return phase + (bookmark == null ? "" : ", next offset " + bookmark.offset())
                + (lag.isEmpty() ? "" : ", lag " + lag.getAsLong()) + ", table " + table
                + (phase == Phase.RETRYING || phase == Phase.STOPPED ? ": " + trouble : "");
    }

    /** A flush that is on its way either lands first, or loses to the next owner's lane. */
    void abandon() {
        if (task != null) {
            task.cancel(true);
        }
        around.workers.execute(writer::close);
    }
}
