package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.api.source.TransactionBuffer;
import io.nificdc.connectors.mysql.value.ByteCursor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the effects of XA transactions from their start until their commit or rollback, which is logged separately and
 * later. Their rows are kept in a {@link TransactionBuffer}.
 */
final class XaTransactions implements AutoCloseable {
    /** Something that a transaction does to tables, at the offset that it is given. */
    @FunctionalInterface
    interface Effect {
        void apply(ChangeSink sink, long offset);
    }

    /** Gives the effect of an event's rows. One instance serves all events of one kind on one table. */
    @FunctionalInterface
    interface RowsEffect {
        Effect of(ByteCursor rows, long sequence);
    }

    /** The effects of one transaction. Each record has the number of its {@link RowsEffect}, its sequence and its rows. */
    static final class Transaction implements AutoCloseable {
        private final long start;
        private final TransactionBuffer.Records records;
        private final List<RowsEffect> effects = new ArrayList<>();
        private final Map<Object, Integer> numbers = new HashMap<>();

        private Transaction(long start, TransactionBuffer.Records records) {
            this.start = start;
            this.records = records;
        }

        void hold(Effect effect) {
            hold(effect, (rows, sequence) -> effect, new ByteCursor(new byte[0]), 0);
        }

        /** Holds an event's rows. Of the effects with equal keys, only the first is kept. */
        void hold(Object key, RowsEffect effect, ByteCursor rows, long sequence) {
            int number = numbers.computeIfAbsent(key, unused -> effects.size());
            if (number == effects.size()) {
                effects.add(effect);
            }
            records.add(ByteBuffer.allocate(Integer.BYTES + Long.BYTES + rows.remaining())
                    .putInt(number)
                    .putLong(sequence)
                    .put(rows.ahead(0).copy(rows.remaining()))
                    .array());
        }

        /** Applies the oldest effect, and returns false if there is none left. */
        private boolean applyNext(ChangeSink sink, long offset) {
            byte[] record = records.poll();
            if (record != null) {
                if (record.length > Batch.TARGET_BYTES) {
                    sink.reserve(record.length);
                }
                ByteBuffer head = ByteBuffer.wrap(record);
                effects.get(head.getInt())
                        .of(new ByteCursor(record).ahead(Integer.BYTES + Long.BYTES), head.getLong())
                        .apply(sink, offset);
            }
            return record != null;
        }

        @Override
        public void close() {
            records.close();
        }
    }

    private final TransactionBuffer buffer = new TransactionBuffer(TransactionBuffer.DEFAULT_BYTES);

    /** The transactions without an outcome yet, in the order in which they started. */
    private final SequencedMap<String, Transaction> undecided = new LinkedHashMap<>();

    /** The transaction that the present event group belongs to. */
    private @Nullable String openXid;

    /** The transaction whose commit has just been read, while its effects are passed on. */
    private @Nullable Transaction committing;

    void start(String xid, long offset) {
        discard(xid);
        undecided.put(xid, new Transaction(offset, buffer.begin()));
        openXid = xid;
    }

    boolean isOpen() {
        return openXid != null;
    }

    Transaction open() {
        return requireNonNull(undecided.get(openXid));
    }

    void endGroup() {
        openXid = null;
    }

    Optional<String> openXid() {
        return Optional.ofNullable(openXid);
    }

    /** Ends a transaction, and keeps its effects for {@link #applyNext}. */
    void commit(String xid) {
        committing = requireNonNullElseGet(undecided.remove(xid), this::unseen);
    }

    /** Ends a transaction, and drops its effects. */
    void discard(String xid) {
        Transaction ended = undecided.remove(xid);
        if (ended != null) {
            ended.close();
        }
    }

    private Transaction unseen() {
        Transaction unseen = new Transaction(0, buffer.begin());
        unseen.hold((sink, offset) -> sink.reload(
                table -> true,
                offset,
                "an XA transaction was committed that had been prepared before the log was first read"));
        return unseen;
    }

    boolean isCommitting() {
        return committing != null;
    }

    /** Applies the oldest effect of the committed transaction, and returns false if there is none left. */
    boolean applyNext(ChangeSink sink, long offset) {
        Transaction committed = requireNonNull(committing);
        if (committed.applyNext(sink, offset)) {
            return true;
        }
        committed.close();
        committing = null;
        return false;
    }

    /** Returns the offset at which a reader must resume in order to see every undecided transaction again. */
    long oldestStart() {
        return undecided.isEmpty() ? Long.MAX_VALUE : undecided.firstEntry().getValue().start;
    }

    @Override
    public void close() {
        buffer.close();
    }
}
