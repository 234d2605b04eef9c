package io.nificdc.engine.topic;

import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.MaskException;
import io.nificdc.api.topic.Partition;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Turns one partition's records into rows and buffers them, starting at a resume point. After any failure the reader
 * is discarded together with its buffer. Only the polling thread calls this class.
 */
final class PartitionReader {
    /** Sending dead letters is slow, and the group drops a consumer that does not poll in time. */
    private static final long MAX_DELIVERY_MILLIS = 1000;

    /** Why the reader can take no more records. The rows that it has buffered are still valid. */
    sealed interface End {}

    /** Another record has the offset of the last stored one, so the broker's log was truncated. */
    record LogTruncated() implements End {}

    /** The next record must not be loaded with the current settings. */
    record RecordRefused(String reason) implements End {}

    /** The next record could not be handled, but a retry may succeed. */
    record ReadFailed(RuntimeException cause) implements End {}

    private final Partition partition;
    private final TableId table;
    private final ConsumerContext context;
    private final RecordConverter converter;
    private final RowSchema rowSchema;
    private final RejectedRecordSearch search;
    private final DeadLetterSender deadLetters;
    private final LastStoredRecord lastStored;
    private FlushBuffer buffer;
    private long nextOffset;

    /** Reading starts at the last stored record if possible, to check that the broker still has the same record. */
    private boolean checkingLastStored;

    private boolean outOfTime;

    PartitionReader(
            Partition partition,
            TableId table,
            PartitionWriter.Opened opened,
            RejectedRecordSearch search,
            DeadLetterSender deadLetters,
            ConsumerContext context) {
        this.partition = partition;
        this.table = table;
        this.search = search;
        this.deadLetters = deadLetters;
        this.context = context;
        lastStored = opened.resumePoint().last();
        nextOffset = opened.resumePoint().firstAvailable();
        checkingLastStored = opened.resumePoint().canCheckLast();
        converter = new RecordConverter(
                partition,
                lastStored.topicId(),
                context.format(),
                context.settings().tombstones());
        rowSchema = new RowSchema(opened.appender(), context.settings().schematized());
        buffer = new FlushBuffer(table);
    }

    /** Moves the consumer to the first record that this reader needs. */
    void seekToStart() {
        context.subscription().seek(partition, checkingLastStored ? lastStored.offset() : nextOffset);
    }

    /** Buffers as many of the records as fit, and moves the consumer back to the first one that does not. */
    Optional<End> receive(List<ConsumedRecord> records, long offsetAfter, long nowMillis) {
        if (checkingLastStored && !records.isEmpty() && lastStored.isReplacedBy(records.getFirst())) {
            return Optional.of(new LogTruncated());
        }
        checkingLastStored = false;
        if (offsetAfter < nextOffset) {
            context.subscription().seek(partition, nextOffset);
            return Optional.empty();
        }
        outOfTime = false;
        try {
            for (ConsumedRecord record : records) {
                if (record.offset() < nextOffset) {
                    continue;
                }
                nextOffset = record.offset();
                if (outOfTime || isFull()) {
                    context.subscription().seek(partition, nextOffset);
                    return Optional.empty();
                }
                Optional<End> end = add(record, nowMillis);
                if (end.isPresent()) {
                    return end;
                }
            }
            nextOffset = offsetAfter;
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(new ReadFailed(e));
        }
    }

    private Optional<End> add(ConsumedRecord record, long nowMillis) {
        try {
            search.requireNotRejected(record.offset());
            List<@Nullable Object[]> rows = rowSchema.fit(converter.convert(record, nowMillis));
            if (!rows.isEmpty()) {
                buffer.add(record, rowSchema.schema(), rows, nowMillis);
            }
        } catch (MaskException e) {
            return Optional.of(new RecordRefused("in the record at offset " + record.offset() + ", " + e.reason()));
        } catch (BadRecordException e) {
            if (!deadLetters.isEnabled()) {
                return Optional.of(
                        new RecordRefused("the record at offset " + record.offset() + " is bad: " + e.reason()
                                + ". Fix the settings or the table, or set Error Tolerance to all with a Dead Letter Topic."
                                + " Then start the processor again"));
            }
            if (deadLetters.sendOnce(record, e.reason())) {
                outOfTime = context.clock().millis() - nowMillis > MAX_DELIVERY_MILLIS;
            }
        }
        return Optional.empty();
    }

    /**
     * Returns whether the buffer can take no more records. The limit on their number does not apply here, so that the
     * buffer keeps growing while a flush is under way, and a slow destination gets larger flushes.
     */
    boolean isFull() {
        return search.isFull(buffer)
                || buffer.bytes() >= context.settings().flush().bytes();
    }

    boolean isFlushDue(long nowMillis) {
        return search.isFull(buffer) || buffer.isDue(context.settings().flush(), nowMillis);
    }

    boolean hasRows() {
        return buffer.records() > 0;
    }

    long bufferedBytes() {
        return buffer.bytes();
    }

    /** Returns the buffered rows, and starts a new buffer. */
    FlushBuffer takeBuffer() {
        FlushBuffer taken = buffer;
        buffer = new FlushBuffer(table);
        return taken;
    }

    /** Returns the first offset that the reader has not handled yet. */
    long nextOffset() {
        return nextOffset;
    }

    /** Returns how many offsets remain to be fetched after {@link #nextOffset}, if that is known. */
    OptionalLong fetchLag() {
        return checkingLastStored
                ? OptionalLong.empty()
                : context.subscription().fetchLag(partition);
    }
}
