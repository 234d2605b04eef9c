package io.nificdc.api.model;

import java.math.BigInteger;

/**
 * Receives the values of one row, with one write call per column, in order. {@link ColumnType.Kind} gives the units.
 */
public interface RowWriter {
    void writeNull();

    /**
     * Writes a value that is invalid for its type, such as a date that no calendar has. The value becomes NULL and is
     * counted. In a key column it fails the table.
     */
    void writeUnrepresentable();

    /**
     * Writes a valid value that its type in the model cannot hold. {@link ValueLimit#outOfRange} decides the effect.
     */
    void writeOutOfRange();

    /**
     * Returns true if the next column is copied as text, in which case the source must write the value as it would
     * print it, whatever its type at the source. A source must ask this for each type that can have a value out of
     * range, whether of the model or of a {@link ValueRange}.
     */
    boolean wantsText();

    /** Writes a value of at least this size, which was not fetched because it exceeds the {@link ValueLimit}. */
    void writeOversized(long size);

    void writeBoolean(boolean value);

    void writeLong(long value);

    void writeDouble(double value);

    void writeDecimal(long unscaled);

    void writeDecimal(BigInteger unscaled);

    void writeBytes(byte[] bytes, int offset, int length);

    /**
     * Writes text in which invalid bytes have been replaced. The value is counted, and in a key column it fails the
     * table.
     */
    void writeReplacedText(byte[] utf8, int offset, int length);

    default void writeBytes(byte[] bytes) {
        writeBytes(bytes, 0, bytes.length);
    }
}
