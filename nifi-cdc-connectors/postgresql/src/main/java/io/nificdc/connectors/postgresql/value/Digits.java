package io.nificdc.connectors.postgresql.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import java.math.BigInteger;
import java.util.HexFormat;

/** Parses numbers from the bytes that PostgreSQL prints. */
final class Digits {
    private Digits() {}

    static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    static long unsigned(byte[] text, int from, int end) {
        long number = 0;
        for (int at = from; at < end; at++) {
            number = number * 10 + (text[at] - '0');
        }
        return number;
    }

    /** Parses a signed number. Long.MIN_VALUE comes out right, because it overflows to itself. */
    static long signed(byte[] text, int from, int end) {
        return text[from] == '-' ? -unsigned(text, from + 1, end) : unsigned(text, from, end);
    }

    /** Writes a numeric or money value. A value without digits is NaN, which is out of range. */
    static void writeDecimal(byte[] text, int from, int end, RowWriter row) {
        long unscaled = 0;
        int digits = 0;
        boolean negative = false;
        for (int at = from; at < end; at++) {
            if (isDigit(text[at])) {
                unscaled = unscaled * 10 + (text[at] - '0');
                digits++;
            } else {
                negative |= text[at] == '-' || text[at] == '(';
            }
        }
        if (digits == 0) {
            row.writeOutOfRange();
        } else if (digits <= ColumnType.LONG_PRECISION) {
            row.writeDecimal(negative ? -unscaled : unscaled);
        } else {
            BigInteger large = new BigInteger(new String(text, from, end - from, ISO_8859_1).replaceAll("\\D", ""));
            row.writeDecimal(negative ? large.negate() : large);
        }
    }

    static byte[] hex(byte[] text, int from, int end) {
        return HexFormat.of().parseHex(new String(text, from, end - from, ISO_8859_1));
    }
}
