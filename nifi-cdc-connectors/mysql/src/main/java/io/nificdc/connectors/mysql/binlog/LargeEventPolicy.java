package io.nificdc.connectors.mysql.binlog;

/** Decides on an event before it is read into memory. */
@FunctionalInterface
interface LargeEventPolicy {
    /** An event's header and, if it holds rows, its table id. */
    int HEAD_BYTES = BinlogEvent.HEADER_BYTES + TableMap.ID_BYTES;

    /** Returns once there is memory for it. False if it is of no use, and is to be passed over. */
    boolean admit(BinlogEvent head, long size);
}
