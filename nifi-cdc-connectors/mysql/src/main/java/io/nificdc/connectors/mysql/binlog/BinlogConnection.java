package io.nificdc.connectors.mysql.binlog;

import io.nificdc.connectors.mysql.value.ByteCursor;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the packets of binlog events from a replication connection, one event at a time and on the caller's thread.
 */
final class BinlogConnection implements Closeable {
    private static final int FULL_PACKET = 0xFFFFFF;
    private static final int BUFFER_BYTES = 256 * 1024;

    private final Socket socket;
    private final int deadAfterMillis;
    private final DataInputStream in;
    private final byte[] header = new byte[4];
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private long silentMillis;

    BinlogConnection(Socket socket) throws IOException {
        this.socket = socket;
        this.deadAfterMillis = socket.getSoTimeout() == 0 ? Integer.MAX_VALUE : socket.getSoTimeout();
        this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES));
    }

    /** Returns the next event, which is valid until the next call, or null if none begins in time. */
    @Nullable
    ByteCursor next(long waitMillis, LargeEventPolicy large) throws IOException {
        socket.setSoTimeout(Math.clamp(waitMillis, 1, deadAfterMillis));
        try {
            header[0] = in.readByte();
        } catch (SocketTimeoutException nothingYet) {
            silentMillis += waitMillis;
            if (silentMillis > deadAfterMillis) {
                throw new IOException(
                        "the server has sent nothing, not even a heartbeat, for " + silentMillis / 1000 + " s",
                        nothingYet);
            }
            return null;
        }
        silentMillis = 0;
        socket.setSoTimeout(deadAfterMillis);
        in.readFully(header, 1, 3);
        int size = packetSize();
        if (size > buffer.length) {
            return readLargeEvent(size, large);
        }
        in.readFully(buffer, 0, size);
        if (buffer[0] != 0) {
            BinlogLogin.unlessError(Arrays.copyOf(buffer, size));
            throw new EOFException();
        }
        return new ByteCursor(buffer, 1, size);
    }

    /**
     * Reads a large event into an array that is allocated once and not reused. An event that fills a packet continues
     * in the next.
     */
    private ByteCursor readLargeEvent(int firstPacket, LargeEventPolicy large) throws IOException {
        in.skipNBytes(1);
        byte[] head = new byte[LargeEventPolicy.HEAD_BYTES];
        in.readFully(head);
        byte[] event = BinlogEvent.allocate(head, large);
        ByteCursor unread = new ByteCursor(event == null ? head : event).ahead(head.length);
        int size = firstPacket;
        for (int rest = size - 1 - head.length; ; rest = size) {
            if (event == null) {
                in.skipNBytes(rest);
            } else {
                in.readFully(event, unread.skip(rest), rest);
            }
            if (size != FULL_PACKET) {
                return event == null ? BinlogEvent.skipped(head) : new ByteCursor(event, 0, unread.position());
            }
            in.readFully(header);
            size = packetSize();
        }
    }

    private int packetSize() {
        return (int) ByteCursor.littleEndian(header, 0, 3);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
