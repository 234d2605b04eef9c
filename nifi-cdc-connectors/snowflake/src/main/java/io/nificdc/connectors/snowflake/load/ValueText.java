package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.JavaValues;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import java.math.BigDecimal;
import java.sql.SQLDataException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;

/** Formats values as text that Snowflake reads exactly, whatever the formats of its session are. */
public final class ValueText {
    private static final String MIDNIGHT = "00:00:00.000000";

    private ValueText() {}

    /** Formats any value that {@link JavaValues#read} returns, except bytes. */
    static String of(Object value) {
        return switch (value) {
            case BigDecimal number -> number.toPlainString();
            case Double number when number.isInfinite() -> number > 0 ? "inf" : "-inf";
            case LocalTime time -> time(time);
            case LocalDateTime dateTime -> dateTime.toLocalDate() + "T" + time(dateTime.toLocalTime());
            case OffsetDateTime instant -> of(instant.toLocalDateTime()) + "+00:00";
            default -> value.toString();
        };
    }

    /** Formats a time to the microsecond. A DateTimeFormatter would take several times as long. */
    private static String time(LocalTime time) {
        String shortest = time.toString();
        return shortest + MIDNIGHT.substring(shortest.length());
    }

    /** Refuses bytes that are not UTF-8, which would otherwise be replaced silently. */
    public static String decode(Column column, byte[] utf8) throws SQLDataException {
        return JsonValues.utf8(utf8)
                .orElseThrow(() -> rejected("column " + column.name() + " holds text that is not valid UTF-8"));
    }

    /** Returns JSON on one line and with each key once, since Snowflake refuses an object that repeats a key. */
    public static String variant(Column column, byte[] json) throws SQLDataException {
        try {
            return decode(column, JsonValues.print(JsonValues.parsed(new JsonValues.Text(json))));
        } catch (BadRecordException e) {
            throw rejected(e.reason());
        }
    }

    /** Cuts an error message short, because Snowflake quotes the value that it refuses. */
    static String withoutValues(String message) {
        return message.replaceFirst("(?s)(['\"{\\[]|value:).*", "...");
    }

    public static SQLDataException rejected(String reason) {
        return new SQLDataException(reason, "22000");
    }
}
