package io.nificdc.connectors.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A cursor over part of a byte array. Reading past its end throws {@link IllegalArgumentException}. */
public final class ByteCursor {
    private final byte[] array;
    private final int end;
    private int position;

    public ByteCursor(byte[] array) {
        this(array, 0, array.length);
    }

    public ByteCursor(byte[] array, int from, int end) {
        this.array = array;
        this.position = from;
        this.end = end;
    }

    public static long littleEndian(byte[] array, int at, int size) {
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = value << 8 | (array[at + i] & 0xFF);
        }
        return value;
    }

    public static long bigEndian(byte[] array, int at, int size) {
        long value = 0;
        for (int i = 0; i < size; i++) {
            value = value << 8 | (array[at + i] & 0xFF);
        }
        return value;
    }

    public static long signed(long value, int size) {
        int unused = Long.SIZE - 8 * size;
        return value << unused >> unused;
    }

    public byte[] array() {
        return array;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    /** Skips bytes, and returns the index at which they begin. */
    public int skip(long size) {
        if (size < 0 || size > remaining()) {
            throw new IllegalArgumentException(
                    "damaged data: " + size + " bytes are needed where " + remaining() + " are left");
        }
        int at = position;
        position += (int) size;
        return at;
    }

    public int unsignedByte() {
        return array[skip(1)] & 0xFF;
    }

    /** Reads an unsigned little-endian number. */
    public long unsigned(int size) {
        return littleEndian(array, skip(size), size);
    }

    /** Reads a length-encoded number of the MySQL protocol. */
    public long packed() {
        int first = unsignedByte();
        return switch (first) {
            case 252 -> unsigned(2);
            case 253 -> unsigned(3);
            case 254 -> unsigned(8);
            default -> first;
        };
    }

    public ByteCursor take(long size) {
        int at = skip(size);
        return new ByteCursor(array, at, position);
    }

    /** Returns a new cursor that starts some bytes ahead. This cursor does not move. */
    public ByteCursor ahead(long distance) {
        ByteCursor rest = new ByteCursor(array, position, end);
        rest.skip(distance);
        return rest;
    }

    public byte[] copy(long size) {
        int at = skip(size);
        return Arrays.copyOfRange(array, at, position);
    }

    public String utf8(long size) {
        return new String(array, skip(size), (int) size, UTF_8);
    }

    public String utf8UpToZero() {
        int from = position;
        int size = 0;
        while (unsignedByte() != 0) {
            size++;
        }
        return new String(array, from, size, UTF_8);
    }

    public boolean hasSameRest(byte[] other) {
        return Arrays.equals(array, position, end, other, 0, other.length);
    }
}
