package io.nificdc.api.model;

import java.io.IOException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads values as Java objects, for code that cannot work with plain numbers and bytes. */
public final class JavaValues {
    private static final long NANOS_PER_MICRO = 1000;
    private static final long MICROS_PER_SECOND = 1_000_000;

    private JavaValues() {}

    /**
     * Reads the next value. Text and binary values are byte arrays, and an instant is an {@link OffsetDateTime} in
     * UTC. A date or time outside {@link ValueRange#NARROW} becomes the nearest value inside it.
     */
    public static @Nullable Object read(RowReader row, ColumnType type) throws IOException {
        if (row.nextIsNull()) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> row.readBoolean();
            case INT, LONG -> row.readLong();
            case DOUBLE -> row.readDouble();
            case UNSIGNED_LONG, DECIMAL -> row.readDecimal(type.scale());
            case TEXT, JSON, BINARY -> row.readBytes();
            case DATE -> LocalDate.ofEpochDay(nearest(row, type));
            case TIME -> LocalTime.ofNanoOfDay(nearest(row, type) * NANOS_PER_MICRO);
            case DATETIME -> dateTime(nearest(row, type));
            case INSTANT -> dateTime(nearest(row, type)).atOffset(ZoneOffset.UTC);
        };
    }

    /** Reads the next value, and returns it if it is text or binary. Returns null for any other value. */
    public static byte @Nullable [] readOnlyBytes(RowReader row, ColumnType type) throws IOException {
        if (row.nextIsNull()) {
            return null;
        }
        switch (type.kind()) {
            case BOOLEAN -> row.readBoolean();
            case INT, LONG, DATE, TIME, DATETIME, INSTANT -> row.readLong();
            case DOUBLE -> row.readDouble();
            case UNSIGNED_LONG, DECIMAL -> row.readDecimal(type.scale());
            case TEXT, JSON, BINARY -> {
                return row.readBytes();
            }
        }
        return null;
    }

    private static long nearest(RowReader row, ColumnType type) throws IOException {
        return ValueRange.NARROW.nearest(type.kind(), row.readLong());
    }

    private static LocalDateTime dateTime(long micros) {
        return LocalDateTime.ofEpochSecond(
                Math.floorDiv(micros, MICROS_PER_SECOND),
                (int) (Math.floorMod(micros, MICROS_PER_SECOND) * NANOS_PER_MICRO),
                ZoneOffset.UTC);
    }
}
