package io.nificdc.connectors.postgresql.value;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import java.time.LocalDate;

/** Parses dates and times as the ISO style prints them in UTC, such as {@code 0044-03-15 12:00:00.25+00 BC}. */
final class Temporals {
    private static final int MONTH_AND_DAY = "-03-15".length();
    private static final int WHOLE_SECONDS = "12:00:00".length();
    private static final int FRACTION_DIGITS = 6;

    private Temporals() {}

    private static boolean isInfinite(byte[] text, int end) {
        return text[end - 1] == 'y';
    }

    private static int yearEnd(byte[] text, int from) {
        int at = from;
        while (text[at] != '-') {
            at++;
        }
        return at;
    }

    static long days(byte[] text, int from, int end) {
        if (isInfinite(text, end)) {
            return text[from] == '-' ? -ColumnType.INFINITE_DAYS : ColumnType.INFINITE_DAYS;
        }
        int yearEnd = yearEnd(text, from);
        int year = (int) Digits.unsigned(text, from, yearEnd);
        return LocalDate.of(text[end - 1] == 'C' ? 1 - year : year, pair(text, yearEnd + 1), pair(text, yearEnd + 4))
                .toEpochDay();
    }

    static long microsOfDay(byte[] text, int from, int end) {
        long micros = pair(text, from) * 3600L + pair(text, from + 3) * 60L + pair(text, from + 6);
        int at = from + WHOLE_SECONDS;
        boolean inFraction = at < end && text[at] == '.';
        for (int place = 0; place < FRACTION_DIGITS; place++) {
            inFraction = inFraction && ++at < end && Digits.isDigit(text[at]);
            micros = micros * 10 + (inFraction ? text[at] - '0' : 0);
        }
        return micros;
    }

    /**
     * PostgreSQL counts from the year 2000, so its last 30 years are out of range for a long that counts from 1970.
     */
    static void writeTimestamp(byte[] text, int from, int end, RowWriter row) {
        if (isInfinite(text, end)) {
            row.writeLong(text[from] == '-' ? -ColumnType.INFINITE_MICROS : ColumnType.INFINITE_MICROS);
            return;
        }
        long days = days(text, from, end);
        if (days >= ColumnType.INFINITE_MICROS / ColumnType.MICROS_PER_DAY) {
            row.writeOutOfRange();
        } else {
            row.writeLong(
                    days * ColumnType.MICROS_PER_DAY + microsOfDay(text, yearEnd(text, from) + MONTH_AND_DAY + 1, end));
        }
    }

    private static int pair(byte[] text, int at) {
        return (int) Digits.unsigned(text, at, at + 2);
    }
}
