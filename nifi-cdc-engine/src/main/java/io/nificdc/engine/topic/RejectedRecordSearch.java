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
    private static final long ANY_NUMBER = Integer.MAX_VALUE;

    /**
     * The reasons for the rejected records, by offset. Each is kept until a later record is stored, because the record
     * may be read again until then.
     */
    private final NavigableMap<Long, String> culprits = new TreeMap<>();

    private long mostRecords = ANY_NUMBER;
    private long lastSuspect = TopicTable.NONE;

    /**
     * Notes a rejected flush. A record counts as bad only at its second rejection, because the first may be due to a
     * change of the table.
     */
    void refused(FlushBuffer flushBuffer, String why) {
        if (flushBuffer.records() == 1 && flushBuffer.lastOffset() <= lastSuspect) {
            culprits.put(flushBuffer.lastOffset(), why);
        }
        lastSuspect = Math.max(lastSuspect, flushBuffer.lastOffset());
        mostRecords = Math.max(1, flushBuffer.records() / 2);
    }

    void stored(FlushBuffer flushBuffer) {
        culprits.headMap(flushBuffer.lastOffset()).clear();
        mostRecords = flushBuffer.lastOffset() >= lastSuspect ? ANY_NUMBER : Math.min(ANY_NUMBER, mostRecords * 2);
    }

    boolean isFull(FlushBuffer flushBuffer) {
        return mostRecords < ANY_NUMBER
                && (flushBuffer.records() >= mostRecords || flushBuffer.lastOffset() >= lastSuspect);
    }

    void requireInnocent(long offset) {
        String reason = culprits.isEmpty() ? null : culprits.get(offset);
        if (reason != null) {
            throw new BadRecordException("the destination refuses it: " + reason);
        }
    }
}
