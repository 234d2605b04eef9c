package io.nificdc.connectors.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nificdc.api.model.RowWriter;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.apache.commons.lang3.StringUtils;

/** Converts the fields of MySQL's dates and times into row values, for the snapshot and the log alike. */
public final class Temporals {
    public static final long MICROS_PER_SECOND = 1_000_000;

    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private Temporals() {}

    public static long micros(long hours, long minutes, long seconds, long fraction) {
        return (hours * 3600 + minutes * 60 + seconds) * MICROS_PER_SECOND + fraction;
    }

    public static void writeDate(int year, int month, int day, RowWriter row) {
        if (exists(year, month, day)) {
            row.writeLong(LocalDate.of(year, month, day).toEpochDay());
        } else {
            row.writeUnrepresentable();
        }
    }

    public static void writeDateTime(int year, int month, int day, long microsOfDay, RowWriter row) {
        if (exists(year, month, day)) {
            row.writeLong(LocalDate.of(year, month, day).toEpochDay() * MICROS_PER_DAY + microsOfDay);
        } else {
            row.writeUnrepresentable();
        }
    }

    /** Writes a TIME. {@code digits} is the number of digits that the column has after the point. */
    public static void writeTime(long micros, int digits, RowWriter row) {
        if (row.wantsText()) {
            row.writeBytes(printTime(micros, digits).getBytes(US_ASCII));
        } else if (micros >= 0 && micros < MICROS_PER_DAY) {
            row.writeLong(micros);
        } else {
            row.writeOutOfRange();
        }
    }

    /** Prints a time as MySQL does, such as {@code -838:59:59.00}. */
    private static String printTime(long micros, int digits) {
        long seconds = Math.abs(micros) / MICROS_PER_SECOND;
        return (micros < 0 ? "-" : "") + padded(seconds / 3600, 2) + ":" + padded(seconds / 60 % 60, 2) + ":"
                + padded(seconds % 60, 2)
                + (digits == 0
                        ? ""
                        : "." + padded(Math.abs(micros) % MICROS_PER_SECOND, 6).substring(0, digits));
    }

    private static String padded(long number, int digits) {
        return StringUtils.leftPad(Long.toString(number), digits, '0');
    }

    private static boolean exists(int year, int month, int day) {
        return year > 0
                && month >= 1
                && month <= 12
                && day >= 1
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)));
    }
}
