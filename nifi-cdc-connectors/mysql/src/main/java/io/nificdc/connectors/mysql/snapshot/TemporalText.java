package io.nificdc.connectors.mysql.snapshot;

import io.nificdc.api.model.RowWriter;
import io.nificdc.connectors.mysql.value.Temporals;
import org.apache.commons.lang3.ArrayUtils;

/** Parses dates and times as MySQL prints them, including impossible ones. */
final class TemporalText {
    private static final int TIME_IN_DATETIME = "0000-00-00 ".length();

    private TemporalText() {}

    static void writeDate(byte[] text, RowWriter row) {
        Temporals.writeDate(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10), row);
    }

    static void writeDateTime(byte[] text, RowWriter row) {
        Temporals.writeDateTime(
                number(text, 0, 4), number(text, 5, 7), number(text, 8, 10), micros(text, TIME_IN_DATETIME), row);
    }

    static void writeTime(byte[] text, RowWriter row) {
        int point = ArrayUtils.indexOf(text, (byte) '.');
        Temporals.writeTime(
                text[0] == '-' ? -micros(text, 1) : micros(text, 0), point < 0 ? 0 : text.length - point - 1, row);
    }

    private static long micros(byte[] text, int from) {
        int colon = text[from + 2] == ':' ? from + 2 : from + 3;
        long fraction = 0;
        for (int at = colon + 7; at < colon + 13; at++) {
            fraction = fraction * 10 + (at < text.length ? text[at] - '0' : 0);
        }
        return Temporals.micros(
                number(text, from, colon),
                number(text, colon + 1, colon + 3),
                number(text, colon + 4, colon + 6),
                fraction);
    }

    private static int number(byte[] text, int from, int end) {
        int number = 0;
        for (int at = from; at < end; at++) {
            number = number * 10 + text[at] - '0';
        }
        return number;
    }
}
