package io.nificdc.engine.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.support.SurrogateEscapes;
import io.nificdc.api.support.Utf8Buffer;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Finds what valid JSON can hold but a destination's JSON type cannot. It runs for every JSON value, so it scans the
 * bytes instead of parsing them.
 */
final class JsonLimits {
    /** Snowflake documents no limit for the depth, so this one errs on the low side. */
    private static final int MAX_DEPTH = 500;

    private static final int DIGITS_OF_DOUBLE = 17;

    private JsonLimits() {}

    /**
     * Doubles the backslash of each escape that is half of a surrogate pair, which JSON types refuse. The string then
     * holds the six characters of the escape, so nothing is lost. Returns null if there is no such escape.
     */
    static byte @Nullable [] withHalfPairsQuoted(byte[] json, int from, int end) {
        int at = SurrogateEscapes.findHalf(json, from, end);
        if (at < 0) {
            return null;
        }
        Utf8Buffer quoted = new Utf8Buffer();
        int copied = from;
        for (; at >= 0; at = SurrogateEscapes.findHalf(json, at + SurrogateEscapes.ESCAPE_BYTES, end)) {
            quoted.append(json, copied, at - copied);
            quoted.append('\\');
            copied = at;
        }
        quoted.append(json, copied, end - copied);
        return quoted.toArray();
    }

    /** Returns true if a destination that parses JSON accepts this depth, and keeps every digit of the numbers. */
    static boolean survivesParsing(byte[] json, int from, int end) {
        int depth = 0;
        for (int at = from; at < end && depth <= MAX_DEPTH; at++) {
            byte character = json[at];
            if (character == '"') {
                at = closingQuote(json, at + 1, end);
            } else if (character == '[' || character == '{') {
                depth++;
            } else if (character == ']' || character == '}') {
                depth--;
            } else if (isDigit(character)) {
                int start = at;
                boolean hasExponent = false;
                for (; at + 1 < end && isInNumber(json[at + 1]); at++) {
                    hasExponent |= json[at + 1] > '9';
                }
                int size = at + 1 - start;
                if ((hasExponent || size > ColumnType.MAX_PRECISION)
                        && !keepsItsDigits(new String(json, start, size, US_ASCII), hasExponent)) {
                    return false;
                }
            }
        }
        return depth <= MAX_DEPTH;
    }

    private static int closingQuote(byte[] json, int from, int end) {
        int at = from;
        while (at < end && json[at] != '"') {
            at += json[at] == '\\' ? 2 : 1;
        }
        return at;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    private static boolean isInNumber(byte character) {
        return isDigit(character) || ".eE+-".indexOf(character) >= 0;
    }

    /** The destination parses a number as a decimal if it fits one and has no exponent, and otherwise as a double. */
    private static boolean keepsItsDigits(String text, boolean hasExponent) {
        try {
            BigDecimal number = new BigDecimal(text);
            double nearest = number.doubleValue();
            boolean isDecimal = !hasExponent
                    && number.precision() <= ColumnType.MAX_PRECISION
                    && number.scale() < ColumnType.MAX_PRECISION;
            return isDecimal
                    || number.signum() == 0
                    || (Double.isFinite(nearest)
                            && nearest != 0
                            && number.stripTrailingZeros().precision() <= DIGITS_OF_DOUBLE);
        } catch (NumberFormatException exponentAboveAnInt) {
            return false;
        }
    }
}
