package io.nificdc.engine.topic;

import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.TopicTable;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds the records for which a destination has refused a whole flush. Until the end of that flush, each refusal halves the
 * number of records that are sent at once, and each success doubles it.
 */
final class RejectedRecordSearch {
    private static final long ANY_NUMBER = Integer.MAX_VALUE;

    /** The reasons by offset. Each is kept until a later record is stored, since reading may go back to it until then. */
    private final NavigableMap<Long, String> culprits = new TreeMap<>();

    private long mostRecords = ANY_NUMBER;
    private long lastSuspect = TopicTable.NONE;

    /** A record is blamed only at its second refusal, since the table may have changed before the first. */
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
