package io.nificdc.connectors.mysql.value;

import io.nificdc.api.model.RowWriter;
import io.nificdc.api.support.Utf8Buffer;
import java.util.List;

/** Prints a stored geometry as WKT. MySQL stores an SRID and then little-endian WKB, always with longitude first. */
public final class GeometryText {
    private static final List<String> NAMES = List.of(
            "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION");
    private static final int POINT = 1;
    private static final int LINE = 2;
    private static final int POLYGON = 3;
    private static final int COLLECTION = 7;
    private static final int MAX_DEPTH = 100;
    private static final int NUMBER_WIDTH = 25;

    private final ByteCursor data;
    private final Utf8Buffer text;

    private GeometryText(ByteCursor data, Utf8Buffer text) {
        this.data = data;
        this.text = text;
    }

    public static void write(ByteCursor stored, Utf8Buffer scratch, RowWriter row) {
        if (stored.remaining() == 0) {
            // A NOT NULL column holds no bytes after an insert without a value.
            row.writeUnrepresentable();
            return;
        }
        long srid = stored.unsigned(4);
        if (srid != 0) {
            scratch.append("SRID=" + srid + ";");
        }
        new GeometryText(stored, scratch).named(0);
        scratch.moveTo(row);
    }

    private void named(int depth) {
        int type = readType();
        text.append(NAMES.get(type - 1));
        body(type, depth);
    }

    private int readType() {
        int byteOrder = data.unsignedByte();
        long type = data.unsigned(4);
        if (byteOrder != 1 || type < POINT || type > COLLECTION) {
            throw new IllegalArgumentException("damaged data: geometry type " + type + " in byte order " + byteOrder);
        }
        return (int) type;
    }

    private void body(int type, int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("a geometry is nested more than " + MAX_DEPTH + " deep");
        }
        switch (type) {
            case POINT -> list(1, this::coordinates);
            case LINE -> list(data.unsigned(4), this::coordinates);
            case POLYGON -> list(data.unsigned(4), () -> body(LINE, depth));
            case COLLECTION -> list(data.unsigned(4), () -> named(depth + 1));
            default -> list(data.unsigned(4), () -> body(readType(), depth + 1));
        }
    }

    private void list(long count, Runnable element) {
        for (long i = 0; i < count; i++) {
            text.append(i == 0 ? '(' : ',');
            element.run();
        }
        text.append(count == 0 ? " EMPTY" : ")");
    }

    private void coordinates() {
        text.append(coordinate()).append(' ').append(coordinate());
    }

    /** A geometry that was given as bytes can hold a NaN or an infinity, although MySQL will not print it. */
    private String coordinate() {
        double value = Double.longBitsToDouble(data.unsigned(8));
        return Double.isFinite(value) ? Doubles.format(value, NUMBER_WIDTH) : Double.toString(value);
    }
}
