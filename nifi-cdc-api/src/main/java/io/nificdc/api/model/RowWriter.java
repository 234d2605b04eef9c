package io.nificdc.api.model;

import java.math.BigInteger;

/** Takes the values of one row: one call per column, in order. {@link ColumnType.Kind} gives the units. */
public interface RowWriter {
    void writeNull();

    /** For what is no value of its type, such as a date that no calendar has. It becomes NULL and is counted; in a key it fails the table. */
    void writeUnrepresentable();

    /** For a valid value that its type in the model cannot hold. {@link ValueLimit#outOfRange} says what happens. */
    void writeOutOfRange();

    /**
     * Whether the next column is copied as text. It takes every value as the source prints it, whatever the source's type.
     * A source must ask for each type that can have a value out of range, in the model or in a {@link ValueRange}.
     */
    boolean wantsText();

    /** For a value of at least this size that was left unread, being above the {@link ValueLimit}. */
    void writeOversized(long size);

    void writeBoolean(boolean value);

    void writeLong(long value);

    void writeDouble(double value);

    void writeDecimal(long unscaled);

    void writeDecimal(BigInteger unscaled);

    void writeBytes(byte[] bytes, int offset, int length);

    /** For text in which some bytes were no character, and have been replaced. It is counted; in a key it fails the table. */
    void writeReplacedText(byte[] utf8, int offset, int length);

    default void writeBytes(byte[] bytes) {
        writeBytes(bytes, 0, bytes.length);
    }
}
