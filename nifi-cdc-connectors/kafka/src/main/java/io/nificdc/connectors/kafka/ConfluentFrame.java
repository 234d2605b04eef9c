package io.nificdc.connectors.kafka;

import io.nificdc.api.topic.BadRecordException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The wire format of Confluent's serializers: a zero byte, the schema's id, and the body. */
record ConfluentFrame(int schemaId, byte[] body) {
    private static final int FRAME_BYTES = 5;

    static boolean hasFrame(byte[] bytes) {
        return bytes.length >= FRAME_BYTES && bytes[0] == 0;
    }

    static ConfluentFrame of(byte[] bytes) {
        if (!hasFrame(bytes)) {
            throw new BadRecordException("it does not begin with a schema id, as a registry's serializers write it");
        }
        return new ConfluentFrame(
                ByteBuffer.wrap(bytes).getInt(1), Arrays.copyOfRange(bytes, FRAME_BYTES, bytes.length));
    }
}
