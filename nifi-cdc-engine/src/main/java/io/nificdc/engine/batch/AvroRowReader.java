package io.nificdc.engine.batch;

import io.nificdc.api.model.RowReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Reads consecutive values from one Avro block of a batch. */
abstract class AvroRowReader implements RowReader {
    private BinaryDecoder block = DecoderFactory.get().binaryDecoder(new byte[0], null);

    final void readFrom(byte[] bytes, int from, int size) {
        block = DecoderFactory.get().binaryDecoder(bytes, from, size, block);
    }

    @Override
    public final boolean nextIsNull() throws IOException {
        return block.readIndex() == 0;
    }

    @Override
    public final boolean readBoolean() throws IOException {
        return block.readBoolean();
    }

    @Override
    public final long readLong() throws IOException {
        return block.readLong();
    }

    @Override
    public final double readDouble() throws IOException {
        return block.readDouble();
    }

    @Override
    public final BigDecimal readDecimal(int scale) throws IOException {
        byte[] bytes = readBytes();
        if (bytes.length == 0) {
            throw new IOException("it has an empty decimal");
        }
        if (bytes.length > Long.BYTES) {
            return new BigDecimal(new BigInteger(bytes), scale);
        }
        long unscaled = bytes[0];
        for (int i = 1; i < bytes.length; i++) {
            unscaled = unscaled << 8 | (bytes[i] & 0xFF);
        }
        return BigDecimal.valueOf(unscaled, scale);
    }

    @Override
    public final byte[] readBytes() throws IOException {
        int size = block.readInt();
        if (size < 0 || size > block.inputStream().available()) {
            throw new IOException("it has a value that is longer than its block");
        }
        byte[] bytes = new byte[size];
        block.readFixed(bytes);
        return bytes;
    }
}
