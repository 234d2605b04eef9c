package io.nificdc.connectors.mysql.binlog;

/** Decides whether a large event is read into memory or skipped. */
@FunctionalInterface
interface LargeEventPolicy {
    /** The size of an event's header and, if the event holds rows, its table id. */
    int HEAD_BYTES = BinlogEvent.HEADER_BYTES + TableMap.ID_BYTES;

    /**
     * Returns true once memory is reserved for the event, or false if the event is not needed and is to be skipped.
     */
    boolean admit(BinlogEvent head, long size);
}
