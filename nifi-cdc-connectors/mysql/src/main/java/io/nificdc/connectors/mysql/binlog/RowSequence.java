package io.nificdc.connectors.mysql.binlog;

/**
 * Orders the rows of all tables that share an offset, as those of a compressed or an XA transaction do. Sequences are
 * derived from the sizes of events, so a row gets the same sequence whichever tables a reader decodes. See
 * {@link Ordinals}.
 */
final class RowSequence {
    /** The highest sequence. Once it is reached, only the rows within each table keep their order. */
    static final long LAST = 1L << 30;

    /** This limit is below the size from which events may be skipped, and above the number of rows in any event. */
    private static final long MAX_PER_EVENT = 1L << 22;

    private static final int BEST_ZLIB_RATIO = 1032;

    private long offset;
    private long next;

    /**
     * Must be given every event, and returns the sequence of its first row. The count runs on through an XA
     * transaction, because all its rows get the offset of its commit.
     */
    long advance(BinlogEvent event, long eventOffset, boolean inXa) {
        if (!inXa && eventOffset != offset) {
            next = 0;
        }
        offset = eventOffset;
        long first = next;
        RowEvent rows = RowEvent.of(event.type());
        boolean wasSkipped = event.isHarmless() && event.body().remaining() == 0;
        long mostRows = rows == null
                ? (wasSkipped ? MAX_PER_EVENT : 0)
                : (long) event.body().remaining() * (rows.compressed() ? BEST_ZLIB_RATIO : 1);
        next = Math.min(LAST, next + Math.min(mostRows, MAX_PER_EVENT));
        return first;
    }
}
