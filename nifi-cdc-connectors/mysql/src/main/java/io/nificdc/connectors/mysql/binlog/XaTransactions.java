package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;

/**
 * Holds the effects of XA transactions from their start until their commit or rollback, which is logged separately and
 * later.
 */
final class XaTransactions {
    /**
     * If all held rows together exceed this size, the tables that do not fit get a new snapshot when their transaction
     * commits.
     */
    static final long MAX_HELD_BYTES = 32L * 1024 * 1024;

    /** Something that a transaction does to tables, at the offset that it is given. */
    @FunctionalInterface
    interface Effect {
        void apply(ChangeSink sink, long offset);
    }

    private static final class Transaction {
        final long start;
        final List<Effect> effects = new ArrayList<>();
        final Set<TableId> overflowed = new HashSet<>();
        long bytes;

        Transaction(long start) {
            this.start = start;
        }
    }

    /** The transactions without an outcome yet, in the order in which they started. */
    private final SequencedMap<String, Transaction> undecided = new LinkedHashMap<>();

    private long heldBytes;

    void start(String xid, long offset) {
        forget(xid);
        undecided.put(xid, new Transaction(offset));
    }

    void hold(String xid, Effect effect) {
        requireNonNull(undecided.get(xid)).effects.add(effect);
    }

    /** Reserves memory for more of a table's rows, and returns false if there is none left. */
    boolean reserve(String xid, TableId table, int bytes) {
        Transaction transaction = requireNonNull(undecided.get(xid));
        if (heldBytes + bytes > MAX_HELD_BYTES) {
            transaction.overflowed.add(table);
            return false;
        }
        transaction.bytes += bytes;
        heldBytes += bytes;
        return true;
    }

    /** Ends a transaction, and returns what its commit does. */
    Effect commit(String xid) {
        Transaction transaction = undecided.get(xid);
        forget(xid);
        if (transaction == null) {
            return (sink, offset) -> sink.reload(
                    table -> true,
                    offset,
                    "an XA transaction was committed that had been prepared before the log was first read");
        }
        return (sink, offset) -> {
            if (!transaction.overflowed.isEmpty()) {
                sink.reload(
                        transaction.overflowed::contains,
                        offset,
                        "an XA transaction was too large to hold until its commit");
            }
            transaction.effects.forEach(effect -> effect.apply(sink, offset));
        };
    }

    void forget(String xid) {
        Transaction transaction = undecided.remove(xid);
        heldBytes -= transaction == null ? 0 : transaction.bytes;
    }

    /** Returns the offset at which a reader must resume in order to see every undecided transaction again. */
    long oldestStart() {
        return undecided.isEmpty() ? Long.MAX_VALUE : undecided.firstEntry().getValue().start;
    }
}
