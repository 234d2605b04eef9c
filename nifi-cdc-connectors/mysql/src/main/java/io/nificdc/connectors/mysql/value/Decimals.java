package io.nificdc.connectors.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Decodes MySQL's DECIMAL, from the text of a snapshot and from the binary form in the log and in JSON. */
public final class Decimals {

    private static final int GROUP_DIGITS = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(GROUP_DIGITS + 1).toArray();

    private final int precision;
    private final int scale;
    /** The number of digits in each stored group, the most significant group first. */
    private final int[] groups;

    public Decimals(int precision, int scale) {
        if (scale > precision || precision == 0) {
            throw new IllegalArgumentException("damaged data: DECIMAL(" + precision + "," + scale + ")");
        }
        this.precision = precision;
        this.scale = scale;
        int whole = precision - scale;
        IntStream fullGroups =
                IntStream.generate(() -> GROUP_DIGITS).limit(whole / GROUP_DIGITS + scale / GROUP_DIGITS);
        this.groups = IntStream.concat(
                        IntStream.concat(IntStream.of(whole % GROUP_DIGITS), fullGroups),
                        IntStream.of(scale % GROUP_DIGITS))
                .filter(digits -> digits > 0)
                .toArray();
    }

    public ColumnType type() {
        return precision > ColumnType.MAX_PRECISION ? ColumnType.TEXT : ColumnType.decimal(precision, scale);
    }

    public int binarySize() {
        return Arrays.stream(groups).map(digits -> BYTES_FOR_DIGITS[digits]).sum();
    }

    /** Writes the digits that MySQL prints, which have exactly the column's scale. */
    public void writeText(byte[] text, RowWriter row) {
        if (precision > ColumnType.LONG_PRECISION || row.wantsText()) {
            write(new BigDecimal(new String(text, US_ASCII)), row);
            return;
        }
        long unscaled = 0;
        for (byte character : text) {
            if (character >= '0') {
                unscaled = unscaled * 10 + (character - '0');
            }
        }
        row.writeDecimal(text[0] == '-' ? -unscaled : unscaled);
    }

    public void writeBinary(byte[] bytes, int from, RowWriter row) {
        if (precision > ColumnType.LONG_PRECISION || row.wantsText()) {
            write(readBinary(bytes, from), row);
            return;
        }
        long unscaled = 0;
        int at = from;
        for (int digits : groups) {
            unscaled = unscaled * POWERS_OF_TEN[digits] + group(bytes, from, at, digits);
            at += BYTES_FOR_DIGITS[digits];
        }
        row.writeDecimal(isNegative(bytes, from) ? -unscaled : unscaled);
    }

    BigDecimal readBinary(byte[] bytes, int from) {
        BigInteger unscaled = BigInteger.ZERO;
        int at = from;
        for (int digits : groups) {
            unscaled = unscaled.multiply(BigInteger.valueOf(POWERS_OF_TEN[digits]))
                    .add(BigInteger.valueOf(group(bytes, from, at, digits)));
            at += BYTES_FOR_DIGITS[digits];
        }
        return new BigDecimal(isNegative(bytes, from) ? unscaled.negate() : unscaled, scale);
    }

    private void write(BigDecimal value, RowWriter row) {
        if (precision > ColumnType.MAX_PRECISION || row.wantsText()) {
            row.writeBytes(value.toPlainString().getBytes(US_ASCII));
        } else {
            row.writeDecimal(value.unscaledValue());
        }
    }

    /**
     * Reads one group of digits. The first bit is set for positive numbers, and negative ones have all their bits
     * inverted.
     */
    private static long group(byte[] bytes, int from, int at, int digits) {
        int size = BYTES_FOR_DIGITS[digits];
        long stored = ByteCursor.bigEndian(bytes, at, size) ^ (at == from ? 0x80L << (8 * (size - 1)) : 0);
        return isNegative(bytes, from) ? ~stored & ((1L << (8 * size)) - 1) : stored;
    }

    private static boolean isNegative(byte[] bytes, int from) {
        return bytes[from] >= 0;
    }
}
