package io.nificdc.connectors.mysql.binlog;

/**
 * Orders the rows of all tables that share an offset, as those of a compressed or an XA transaction do. It goes by the
 * sizes of events, so a row gets the same sequence whichever tables a reader decodes. See {@link Ordinals}.
 */
final class RowSequence {
    /** From here on, only the rows of one table keep their order. */
    static final long LAST = 1L << 30;

    /** Below the size from which events are passed over, and above the rows that any event has. */
    private static final long MOST_PER_EVENT = 1L << 22;

    private static final int BEST_ZLIB_RATIO = 1032;

    private long offset;
    private long next;

    /** Takes every event, and returns the sequence of its first row. An XA transaction's rows all get its commit's offset. */
    long advance(BinlogEvent event, long eventOffset, boolean inXa) {
        if (!inXa && eventOffset != offset) {
            next = 0;
        }
        offset = eventOffset;
        long first = next;
        RowEvent rows = RowEvent.of(event.type());
        boolean wasPassedOver = event.isHarmless() && event.body().remaining() == 0;
        long mostRows = rows == null
                ? (wasPassedOver ? MOST_PER_EVENT : 0)
                : (long) event.body().remaining() * (rows.compressed() ? BEST_ZLIB_RATIO : 1);
        next = Math.min(LAST, next + Math.min(mostRows, MOST_PER_EVENT));
        return first;
    }
}
