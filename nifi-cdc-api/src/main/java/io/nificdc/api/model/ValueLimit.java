package io.nificdc.api.model;

/**
 * Says which values a copy accepts, and what happens to the others. The maximum sizes are Snowflake's, and apply to
 * every destination.
 *
 * @param strategy what happens to a value of more than {@code bytes}
 * @param range the values that the destination's types can hold
 * @param outOfRange what happens to a valid value that its column's type cannot hold
 */
public record ValueLimit(long bytes, Strategy strategy, ValueRange range, OutOfRange outOfRange) {
    public static final long MEGABYTE = 1024 * 1024;
    public static final long MAX_ROW_BYTES = 128 * MEGABYTE;
    public static final long MAX_BINARY_BYTES = 64 * MEGABYTE;
    public static final ValueLimit DEFAULT = new ValueLimit(16 * MEGABYTE, Strategy.FAIL_TABLE);

    public enum Strategy {
        FAIL_TABLE,
        SET_NULL
    }

    public enum OutOfRange {
        CONVERT_TO_TEXT,
        SET_NULL,
        FAIL_TABLE
    }

    public ValueLimit(long bytes, Strategy strategy) {
        this(bytes, strategy, ValueRange.ANY, OutOfRange.CONVERT_TO_TEXT);
    }

    public ValueLimit with(ValueRange ofDestination) {
        return new ValueLimit(bytes, strategy, ofDestination, outOfRange);
    }

    public ValueLimit with(OutOfRange chosen) {
        return new ValueLimit(bytes, strategy, range, chosen);
    }

    public long bytesFor(ColumnType type) {
        return type.kind() == ColumnType.Kind.BINARY ? Math.min(bytes, MAX_BINARY_BYTES) : bytes;
    }
}
