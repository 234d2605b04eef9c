package io.nificdc.connectors.mysql.value;

import java.math.BigDecimal;
import java.math.MathContext;

/**
 * Prints a double as MySQL does: with the fewest digits that read back exactly, and an exponent only if it is far from
 * 1.
 */
final class Doubles {
    private static final int PLAIN_DIGITS = 15;

    private Doubles() {}

    /** {@code width} is the most characters that MySQL allows the form without an exponent in the caller's context. */
    static String format(double value, int width) {
        if (!Double.isFinite(value)) {
            throw new IllegalArgumentException("damaged data: a number is " + value);
        }
        String sign = Math.copySign(1, value) < 0 ? "-" : "";
        BigDecimal shortest = shortest(Math.abs(value));
        String digits = shortest.unscaledValue().toString();
        int point = digits.length() - shortest.scale();
        boolean nearOne = point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || digits.length() > point);
        if (nearOne && sign.length() + shortest.toPlainString().length() <= width) {
            return sign + shortest.toPlainString();
        }
        return sign + digits.charAt(0) + (digits.length() > 1 ? "." + digits.substring(1) : "") + "e" + (point - 1);
    }

    /** Java prints two digits even where one reads back exactly, as in 4.9E-324, so one digit is tried too. */
    private static BigDecimal shortest(double value) {
        BigDecimal digits = BigDecimal.valueOf(value).stripTrailingZeros();
        BigDecimal oneDigit = digits.precision() == 2 ? digits.round(new MathContext(1)) : digits;
        return oneDigit.doubleValue() == value ? oneDigit.stripTrailingZeros() : digits;
    }
}
