package io.nificdc.connectors.mongodb.bson;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.bson.BsonType;
import org.bson.types.Decimal128;

/** A cursor over the fields of one BSON document or array, which reads the bytes in place. */
public final class BsonCursor {
    static final int OBJECT_ID_BYTES = 12;
    private static final VarHandle INT32 = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT64 = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    final byte[] bytes;
    int nameAt;
    int valueAt;

    private BsonType type = BsonType.END_OF_DOCUMENT;
    private int nextAt;

    BsonCursor(byte[] bytes, int documentAt) {
        this.bytes = bytes;
        this.nextAt = documentAt + Integer.BYTES;
    }

    static int int32(byte[] bytes, int at) {
        return (int) INT32.get(bytes, at);
    }

    /** Moves to the next field, and returns false at the end of the document. */
    public boolean next() {
        type = BsonType.findByValue(bytes[nextAt]);
        if (type == BsonType.END_OF_DOCUMENT) {
            return false;
        }
        nameAt = nextAt + 1;
        valueAt = afterZero(nameAt);
        nextAt = valueAt + valueSize();
        return true;
    }

    int valueSize() {
        return switch (type) {
            case END_OF_DOCUMENT, NULL, UNDEFINED, MIN_KEY, MAX_KEY -> 0;
            case BOOLEAN -> 1;
            case INT32 -> Integer.BYTES;
            case INT64, DOUBLE, DATE_TIME, TIMESTAMP -> Long.BYTES;
            case OBJECT_ID -> OBJECT_ID_BYTES;
            case DECIMAL128 -> 2 * Long.BYTES;
            case DOCUMENT, ARRAY, JAVASCRIPT_WITH_SCOPE -> int32();
            case STRING, SYMBOL, JAVASCRIPT -> Integer.BYTES + int32();
            case BINARY -> Integer.BYTES + 1 + int32();
            case DB_POINTER -> Integer.BYTES + int32() + OBJECT_ID_BYTES;
            case REGULAR_EXPRESSION -> afterZero(afterZero(valueAt)) - valueAt;
        };
    }

    int afterZero(int from) {
        int at = from;
        while (bytes[at] != 0) {
            at++;
        }
        return at + 1;
    }

    public BsonType type() {
        return type;
    }

    int nameLength() {
        return valueAt - 1 - nameAt;
    }

    public String name() {
        return new String(bytes, nameAt, nameLength(), UTF_8);
    }

    boolean isNamed(String ascii) {
        return nameLength() == ascii.length() && name().equals(ascii);
    }

    /** Returns an int32 value, or the size that begins a string, a binary value or a document. */
    public int int32() {
        return int32(bytes, valueAt);
    }

    /** Returns an int64 value, a date, a timestamp, or the bits of a double. */
    public long int64() {
        return (long) INT64.get(bytes, valueAt);
    }

    Decimal128 decimal() {
        return Decimal128.fromIEEE754BIDEncoding((long) INT64.get(bytes, valueAt + Long.BYTES), int64());
    }

    public String string() {
        return new String(bytes, valueAt + Integer.BYTES, int32() - 1, UTF_8);
    }

    public RawDocument document() {
        return new RawDocument(bytes, valueAt);
    }
}
