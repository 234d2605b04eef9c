package io.nificdc.connectors.mongodb.server;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.Timeline;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;

/** Converts MongoDB cluster times to offsets and positions. The conversion is part of the stored format. */
public final class ClusterTimes {
    /** Offsets count from 2017, which lasts until 2085. Counted from 1970, they would turn negative in 2038. */
    private static final long ORIGIN = new BsonTimestamp(1_500_000_000, 0).getValue();

    public static final long SECOND = 1L << Integer.SIZE;

    private static final Pattern TYPED = Pattern.compile("[^\\d-]*(\\d{10})(?:\\D+(\\d{1,9}))?\\D*");
    private static final int TOKEN_TIME_AT = 2;
    private static final int TOKEN_TIME_DIGITS = 16;

    private ClusterTimes() {}

    /** Returns the offset for the 64 bits of a BSON timestamp. */
    public static long offset(long timestamp) {
        return timestamp - ORIGIN;
    }

    public static BsonTimestamp timestamp(long offset) {
        return new BsonTimestamp(offset + ORIGIN);
    }

    /**
     * Returns the offset of one of MongoDB's resume tokens, which begin with a type byte and the cluster time in hex.
     */
    public static long ofToken(BsonDocument token) {
        return offset(HexFormat.fromHexDigitsToLong(
                token.getString("_data").getValue(), TOKEN_TIME_AT, TOKEN_TIME_AT + TOKEN_TIME_DIGITS));
    }

    public static Instant instant(long offset) {
        return Instant.ofEpochSecond((offset + ORIGIN) >>> Integer.SIZE);
    }

    /** Prints an offset as {@code <seconds>/<increment>}. */
    public static String label(long offset) {
        return instant(offset).getEpochSecond() + "/" + Integer.toUnsignedString((int) offset);
    }

    /**
     * Parses a cluster time or a date and time, or throws {@link IllegalArgumentException} with a message for the
     * user.
     */
    public static long parse(String typed) {
        Matcher numbers = TYPED.matcher(typed);
        try {
            return numbers.matches()
                    ? offset(Long.parseLong(numbers.group(1)) * SECOND
                            + Long.parseLong(requireNonNullElse(numbers.group(2), "0")))
                    : offset(OffsetDateTime.parse(StringUtils.strip(typed, " \t\r\n\"'")
                                            .replace(' ', 'T'))
                                    .toEpochSecond()
                            * SECOND);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "Recovery Position must be a cluster time such as 1798351129/4, or a time with its zone such as 2026-12-27T06:00:00Z",
                    e);
        }
    }

    public static Position position(String server, long offset, long wallMillis, String resumeToken) {
        return new Position(
                Timeline.of(server),
                offset,
                label(offset),
                offset,
                Math.max(wallMillis, instant(offset).toEpochMilli()),
                resumeToken);
    }
}
