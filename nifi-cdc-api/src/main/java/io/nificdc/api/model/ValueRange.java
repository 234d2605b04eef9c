package io.nificdc.api.model;

import java.time.LocalDate;
import java.util.Map;
import java.util.TreeMap;

/** The values of the model that a destination's types can hold. The names are part of the stored format. */
public enum ValueRange {
    /** Any value. This range is for rows whose values have been checked already. */
    ANY,
    /** Every date and time of the model, including the infinite ones. JSON is kept as it is written. */
    WIDE,
    /** The years 1 to 9999, times before 24:00, and decimals with a scale of at most 37. JSON is parsed, and its numbers become decimals or doubles. */
    NARROW;

    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    /** Returns the columns whose type the destination lacks. */
    public Map<String, ColumnType.Kind> unsupportedColumns(TableSchema schema) {
        Map<String, ColumnType.Kind> lacking = new TreeMap<>();
        schema.columns().stream()
                .filter(column -> this == NARROW && column.type().scale() >= ColumnType.MAX_PRECISION)
                .forEach(column -> lacking.put(column.name(), column.type().kind()));
        return lacking;
    }

    /** Returns the lowest long value that a column of this kind can hold. */
    public long least(ColumnType.Kind kind) {
        if (this != NARROW) {
            return Long.MIN_VALUE;
        }
        return switch (kind) {
            case DATE -> FIRST_DAY;
            case DATETIME, INSTANT -> FIRST_DAY * ColumnType.MICROS_PER_DAY;
            default -> Long.MIN_VALUE;
        };
    }

    public long greatest(ColumnType.Kind kind) {
        if (this != NARROW) {
            return Long.MAX_VALUE;
        }
        return switch (kind) {
            case DATE -> LAST_DAY;
            case TIME -> ColumnType.MICROS_PER_DAY - 1;
            case DATETIME, INSTANT -> (LAST_DAY + 1) * ColumnType.MICROS_PER_DAY - 1;
            default -> Long.MAX_VALUE;
        };
    }

    public long nearest(ColumnType.Kind kind, long value) {
        return Math.clamp(value, least(kind), greatest(kind));
    }
}
