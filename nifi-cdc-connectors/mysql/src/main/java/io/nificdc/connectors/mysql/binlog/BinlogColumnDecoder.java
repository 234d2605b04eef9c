package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.support.Utf8Buffer;
import io.nificdc.connectors.mysql.value.ByteCursor;
import io.nificdc.connectors.mysql.value.Decimals;
import io.nificdc.connectors.mysql.value.GeometryText;
import io.nificdc.connectors.mysql.value.JsonText;
import io.nificdc.connectors.mysql.value.Temporals;
import io.nificdc.connectors.mysql.value.TextDecoder;
import io.nificdc.connectors.mysql.value.VectorText;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one column's values from the row images of the binary log. {@link #of} has a case for each MySQL type, and
 * must give the same values as {@code SnapshotColumnDecoder} does for a snapshot.
 *
 * @param lengthBytes the size of the length before each value, or 0 if all values have {@code fixedSize}
 */
record BinlogColumnDecoder(ColumnType type, int lengthBytes, int fixedSize, Decoder decoder) {
    @FunctionalInterface
    interface Decoder {
        void write(byte[] bytes, int at, int size, Utf8Buffer scratch, RowWriter row);
    }

    /**
     * What a table map says of a column besides its type. {@code text} is null for binary strings, and labels are
     * UTF-8.
     */
    record Traits(boolean unsigned, @Nullable TextDecoder text, List<byte[]> labels, boolean mariaDb) {}

    static BinlogColumnDecoder of(BinlogColumnType format, Traits traits) {
        int metadata = format.metadata();
        int fractionBytes = (metadata + 1) / 2;
        return switch (format.code()) {
            case BinlogColumnType.TINY -> integer(ColumnType.INT, 1, traits);
            case BinlogColumnType.SHORT -> integer(ColumnType.INT, 2, traits);
            case BinlogColumnType.INT24 -> integer(ColumnType.INT, 3, traits);
            case BinlogColumnType.LONG -> integer(traits.unsigned ? ColumnType.LONG : ColumnType.INT, 4, traits);
            case BinlogColumnType.LONGLONG ->
                traits.unsigned
                        ? fixed(ColumnType.UNSIGNED_LONG, 8, BinlogColumnDecoder::unsignedLong)
                        : integer(ColumnType.LONG, 8, traits);
            case BinlogColumnType.YEAR ->
                fixed(
                        ColumnType.INT,
                        1,
                        (bytes, at, size, scratch, row) ->
                                row.writeLong(bytes[at] == 0 ? 0 : 1900 + (bytes[at] & 0xFF)));
            case BinlogColumnType.FLOAT ->
                fixed(
                        ColumnType.DOUBLE,
                        4,
                        (bytes, at, size, scratch, row) ->
                                row.writeDouble(Float.intBitsToFloat((int) ByteCursor.littleEndian(bytes, at, 4))));
            case BinlogColumnType.DOUBLE ->
                fixed(
                        ColumnType.DOUBLE,
                        8,
                        (bytes, at, size, scratch, row) ->
                                row.writeDouble(Double.longBitsToDouble(ByteCursor.littleEndian(bytes, at, 8))));
            case BinlogColumnType.DECIMAL -> decimal(new Decimals(metadata & 0xFF, metadata >> 8));
            case BinlogColumnType.DATE -> fixed(ColumnType.DATE, 3, BinlogColumnDecoder::date);
            case BinlogColumnType.TIME ->
                fixed(
                        ColumnType.TIME,
                        3 + fractionBytes,
                        (bytes, at, size, scratch, row) -> time(bytes, at, size, metadata, row));
            case BinlogColumnType.DATETIME ->
                fixed(ColumnType.DATETIME, 5 + fractionBytes, BinlogColumnDecoder::dateTime);
            case BinlogColumnType.TIMESTAMP ->
                fixed(
                        ColumnType.INSTANT,
                        4 + fractionBytes,
                        (bytes, at, size, scratch, row) -> timestamp(bytes, at, size, traits.mariaDb, row));
            case BinlogColumnType.BIT ->
                fixed(
                        ColumnType.TEXT,
                        (metadata >> 8) + ((metadata & 0xFF) == 0 ? 0 : 1),
                        (bytes, at, size, scratch, row) -> scratch.append(
                                        HexFormat.of().formatHex(bytes, at, at + size))
                                .moveTo(row));
            case BinlogColumnType.CHAR -> string(metadata > 255 ? 2 : 1, traits, metadata);
            case BinlogColumnType.VARCHAR -> string(metadata > 255 ? 2 : 1, traits, 0);
            case BinlogColumnType.BLOB -> string(metadata, traits, 0);
            case BinlogColumnType.ENUM ->
                fixed(
                        ColumnType.TEXT,
                        metadata,
                        (bytes, at, size, scratch, row) ->
                                enumLabel(ByteCursor.littleEndian(bytes, at, size), traits.labels, row));
            case BinlogColumnType.SET ->
                fixed(
                        ColumnType.TEXT,
                        metadata,
                        (bytes, at, size, scratch, row) -> setLabels(
                                        ByteCursor.littleEndian(bytes, at, size), traits.labels, scratch)
                                .moveTo(row));
            case BinlogColumnType.JSON ->
                new BinlogColumnDecoder(ColumnType.JSON, metadata, 0, BinlogColumnDecoder::json);
            case BinlogColumnType.VECTOR ->
                new BinlogColumnDecoder(
                        ColumnType.JSON,
                        metadata,
                        0,
                        (bytes, at, size, scratch, row) ->
                                VectorText.write(new ByteCursor(bytes, at, at + size), scratch, row));
            case BinlogColumnType.GEOMETRY ->
                new BinlogColumnDecoder(
                        ColumnType.TEXT,
                        metadata,
                        0,
                        (bytes, at, size, scratch, row) ->
                                GeometryText.write(new ByteCursor(bytes, at, at + size), scratch, row));
            default -> throw BinlogColumnType.unknown(format.code());
        };
    }

    private static BinlogColumnDecoder fixed(ColumnType type, int size, Decoder decoder) {
        return new BinlogColumnDecoder(type, 0, size, decoder);
    }

    private static BinlogColumnDecoder integer(ColumnType type, int width, Traits traits) {
        return fixed(
                type,
                width,
                traits.unsigned
                        ? (bytes, at, size, scratch, row) -> row.writeLong(ByteCursor.littleEndian(bytes, at, size))
                        : (bytes, at, size, scratch, row) ->
                                row.writeLong(ByteCursor.signed(ByteCursor.littleEndian(bytes, at, size), size)));
    }

    private static BinlogColumnDecoder decimal(Decimals decimal) {
        return fixed(
                decimal.type(),
                decimal.binarySize(),
                (bytes, at, size, scratch, row) -> decimal.writeBinary(bytes, at, row));
    }

    /** Decodes a string. The log omits the zeros that pad a BINARY(n), so they are restored. */
    private static BinlogColumnDecoder string(int lengthBytes, Traits traits, int paddedSize) {
        if (traits.text != null) {
            return new BinlogColumnDecoder(ColumnType.TEXT, lengthBytes, 0, traits.text::write);
        }
        return new BinlogColumnDecoder(ColumnType.BINARY, lengthBytes, 0, (bytes, at, size, scratch, row) -> {
            if (size < paddedSize) {
                row.writeBytes(Arrays.copyOf(Arrays.copyOfRange(bytes, at, at + size), paddedSize));
            } else {
                row.writeBytes(bytes, at, size);
            }
        });
    }

    private static void unsignedLong(byte[] bytes, int at, int size, Utf8Buffer unused, RowWriter row) {
        long value = ByteCursor.littleEndian(bytes, at, size);
        if (value >= 0) {
            row.writeDecimal(value);
        } else {
            row.writeDecimal(new BigInteger(Long.toUnsignedString(value)));
        }
    }

    private static void json(byte[] bytes, int at, int size, Utf8Buffer scratch, RowWriter row) {
        JsonText.append(new ByteCursor(bytes, at, at + size), scratch);
        scratch.moveTo(row);
    }

    /** Number 0 stands for a value that was not among the labels, and MySQL reads it as an empty string. */
    private static void enumLabel(long number, List<byte[]> labels, RowWriter row) {
        row.writeBytes(number == 0 ? new byte[0] : label(labels, number - 1));
    }

    private static byte[] label(List<byte[]> labels, long index) {
        if (index < 0 || index >= labels.size()) {
            throw new IllegalArgumentException("damaged data: label " + index + " of " + labels.size());
        }
        return labels.get((int) index);
    }

    private static Utf8Buffer setLabels(long members, List<byte[]> labels, Utf8Buffer text) {
        for (long left = members; left != 0; left &= left - 1) {
            byte[] label = label(labels, Long.numberOfTrailingZeros(left));
            if (text.length() > 0) {
                text.append(',');
            }
            text.append(label, 0, label.length);
        }
        return text;
    }

    private static void date(byte[] bytes, int at, int size, Utf8Buffer unused, RowWriter row) {
        int packed = (int) ByteCursor.littleEndian(bytes, at, size);
        Temporals.writeDate(packed >> 9, (packed >> 5) & 15, packed & 31, row);
    }

    /** Decodes a TIME, whose seconds and fraction are one signed number that is stored with its first bit inverted. */
    private static void time(byte[] bytes, int at, int size, int digits, RowWriter row) {
        int fractionBits = Byte.SIZE * (size - 3);
        long signed = ByteCursor.bigEndian(bytes, at, size) - (0x80_0000L << fractionBits);
        long packed = Math.abs(signed) >> fractionBits;
        long fraction = (Math.abs(signed) & ((1L << fractionBits) - 1)) * microsPerUnit(size - 3);
        long micros = Temporals.micros(packed >> 12, (packed >> 6) & 63, packed & 63, fraction);
        Temporals.writeTime(signed < 0 ? -micros : micros, digits, row);
    }

    private static void dateTime(byte[] bytes, int at, int size, Utf8Buffer unused, RowWriter row) {
        long packed = ByteCursor.bigEndian(bytes, at, 5) - 0x80_0000_0000L;
        int yearMonth = (int) (packed >> 22);
        long microsOfDay = Temporals.micros(
                (packed >> 12) & 31, (packed >> 6) & 63, packed & 63, fraction(bytes, at + 5, size - 5));
        Temporals.writeDateTime(yearMonth / 13, yearMonth % 13, (int) (packed >> 17) & 31, microsOfDay, row);
    }

    /** Decodes a TIMESTAMP. Second 0 stands for the zero date, unless MariaDB has stored a fraction with it. */
    private static void timestamp(byte[] bytes, int at, int size, boolean mariaDb, RowWriter row) {
        long seconds = ByteCursor.bigEndian(bytes, at, 4);
        long fraction = fraction(bytes, at + 4, size - 4);
        if (seconds == 0 && (fraction == 0 || !mariaDb)) {
            row.writeUnrepresentable();
        } else {
            row.writeLong(seconds * Temporals.MICROS_PER_SECOND + fraction);
        }
    }

    private static long fraction(byte[] bytes, int at, int size) {
        return ByteCursor.bigEndian(bytes, at, size) * microsPerUnit(size);
    }

    /** Each byte of a fraction holds two more digits. */
    private static int microsPerUnit(int size) {
        return size == 1 ? 10_000 : size == 2 ? 100 : 1;
    }
}
