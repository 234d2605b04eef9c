package io.nificdc.connectors.mysql.binlog;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.value.ByteCursor;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Reads the log's events and tracks their offsets. It verifies checksums and unpacks compressed transactions. */
final class EventReader implements Closeable {
    private static final int CHECKSUM_BYTES = 4;
    private static final int COMPRESSION_FIELD = 2;
    private static final int ZSTD = 0;

    private final BinlogConnection connection;
    private final CRC32 crc = new CRC32();
    private boolean checksummed;
    private long offset;
    private @Nullable InputStream payload;

    EventReader(BinlogConnection connection, long offset) {
        this.connection = connection;
        this.offset = offset;
    }

    /** Returns the offset at which the last event ends. The events of a compressed transaction share one offset. */
    long offset() {
        return offset;
    }

    /** Returns the next event, or null if none came in time. */
    @Nullable
    BinlogEvent next(long waitMillis, LargeEventPolicy large) throws IOException {
        BinlogEvent unpacked = nextInPayload(large);
        if (unpacked != null) {
            return unpacked;
        }
        ByteCursor bytes = connection.next(waitMillis, large);
        if (bytes == null) {
            return null;
        }
        BinlogEvent event = BinlogEvent.parse(withoutChecksum(bytes));
        if (event.type() == BinlogEvent.ROTATE) {
            ByteCursor body = event.body();
            long position = body.unsigned(8);
            offset = BinlogOffsets.offset(body.utf8(body.remaining()), position);
        } else if (event.nextPosition() != 0
                && event.type() != BinlogEvent.HEARTBEAT
                && event.type() != BinlogEvent.HEARTBEAT_V2) {
            offset = BinlogOffsets.advance(offset, event.nextPosition());
        }
        if (event.type() == BinlogEvent.TRANSACTION_PAYLOAD) {
            payload = unpack(event.body());
        }
        return event;
    }

    private ByteCursor withoutChecksum(ByteCursor event) {
        int size = event.remaining() - CHECKSUM_BYTES;
        if (event.ahead(4).unsignedByte() == BinlogEvent.FORMAT_DESCRIPTION) {
            // Each file's first event says whether the other events have a checksum.
            checksummed = event.ahead(size - 1L).unsignedByte() == 1;
            return event;
        }
        if (!checksummed || event.remaining() == BinlogEvent.HEADER_BYTES) {
            return event;
        }
        ByteCursor checked = event.take(size);
        crc.reset();
        crc.update(checked.array(), checked.position(), size);
        if (crc.getValue() != event.unsigned(CHECKSUM_BYTES)) {
            throw new IllegalArgumentException("an event has a wrong checksum");
        }
        return checked;
    }

    private static InputStream unpack(ByteCursor body) throws IOException {
        boolean zstd = false;
        for (long field = body.packed(); field != 0; field = body.packed()) {
            ByteCursor value = body.take(body.packed());
            zstd |= field == COMPRESSION_FIELD && value.packed() == ZSTD;
        }
        InputStream stored = new ByteArrayInputStream(body.array(), body.position(), body.remaining());
        return zstd ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(stored)) : stored;
    }

    private @Nullable BinlogEvent nextInPayload(LargeEventPolicy large) throws IOException {
        if (payload == null) {
            return null;
        }
        byte[] header = payload.readNBytes(BinlogEvent.HEADER_BYTES);
        if (header.length == 0) {
            payload.close();
            payload = null;
            return null;
        }
        DataInputStream in = new DataInputStream(payload);
        long size = BinlogEvent.size(Arrays.copyOf(header, BinlogEvent.HEADER_BYTES));
        byte[] head = Arrays.copyOf(header, (int) Math.min(size, LargeEventPolicy.HEAD_BYTES));
        in.readFully(head, header.length, head.length - header.length);
        byte[] event = BinlogEvent.allocate(head, large);
        if (event == null) {
            in.skipNBytes(size - head.length);
            return BinlogEvent.parse(BinlogEvent.skipped(head));
        }
        in.readFully(event, head.length, event.length - head.length);
        return BinlogEvent.parse(new ByteCursor(event));
    }

    @Override
    public void close() throws IOException {
        connection.close();
        if (payload != null) {
            payload.close();
        }
    }
}
