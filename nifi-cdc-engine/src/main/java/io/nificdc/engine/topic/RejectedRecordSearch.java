package io.nificdc.engine.topic;

import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.TopicTable;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds the records because of which a destination has rejected a whole flush. Until loading has passed the end of
 * that flush, each rejection halves the number of records that are sent at once, and each success doubles it.
 */
final class RejectedRecordSearch {
    private static final long UNLIMITED = Integer.MAX_VALUE;

    /**
     * The reasons for the rejected records, by offset. Each is kept until a later record is stored, because the record
     * may be read again until then.
     */
    private final NavigableMap<Long, String> rejectedOffsets = new TreeMap<>();

    private long maxRecords = UNLIMITED;
    private long searchEndOffset = TopicTable.NONE;

    /**
     * Notes a rejected flush. A record counts as bad only at its second rejection, because the first may be due to a
     * change of the table.
     */
    void rejected(FlushBuffer flushBuffer, String reason) {
        if (flushBuffer.records() == 1 && flushBuffer.lastOffset() <= searchEndOffset) {
            rejectedOffsets.put(flushBuffer.lastOffset(), reason);
        }
        searchEndOffset = Math.max(searchEndOffset, flushBuffer.lastOffset());
        maxRecords = Math.max(1, flushBuffer.records() / 2);
    }

    void stored(FlushBuffer flushBuffer) {
        rejectedOffsets.headMap(flushBuffer.lastOffset()).clear();
        maxRecords = flushBuffer.lastOffset() >= searchEndOffset ? UNLIMITED : Math.min(UNLIMITED, maxRecords * 2);
    }

    boolean isFull(FlushBuffer flushBuffer) {
        return maxRecords < UNLIMITED
                && (flushBuffer.records() >= maxRecords || flushBuffer.lastOffset() >= searchEndOffset);
    }

    void requireNotRejected(long offset) {
        String reason = rejectedOffsets.isEmpty() ? null : rejectedOffsets.get(offset);
        if (reason != null) {
            throw new BadRecordException("the destination refuses it: " + reason);
        }
    }
}
