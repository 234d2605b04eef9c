package io.nificdc.testkit.destination;

import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.value;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.ColumnType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The extreme and awkward values of each type, and how to compare them with what a destination prints. */
final class SampleValues {
    private SampleValues() {}

    static Map<ColumnType, List<Object>> ofEveryType() {
        Map<ColumnType, List<Object>> samples = new LinkedHashMap<>();
        samples.put(ColumnType.BOOLEAN, row(true, false));
        samples.put(ColumnType.INT, row(Integer.MIN_VALUE, Integer.MAX_VALUE));
        samples.put(ColumnType.LONG, row(Long.MIN_VALUE, Long.MAX_VALUE));
        samples.put(ColumnType.UNSIGNED_LONG, row(new BigDecimal("18446744073709551615")));
        samples.put(ColumnType.DOUBLE, row(-Double.MAX_VALUE, Double.MIN_NORMAL, (double) 0.1f));
        samples.put(
                ColumnType.decimal(38, 30),
                row(new BigDecimal("-99999999." + "9".repeat(30)), BigDecimal.valueOf(1, 30)));
        samples.put(ColumnType.decimal(4, 2), row(new BigDecimal("-0.01")));
        samples.put(
                ColumnType.TEXT, row("", " \\N ", "\\N", "NULL", "\"a\",\"\"\r\nb\\", "\uFEFFgröße \uD83D\uDE00\0"));
        samples.put(ColumnType.JSON, row("null", "\"null\"", "{\"a\": [1.5, 12345678901234567890, \"\\\"\\n\"]}"));
        samples.put(ColumnType.BINARY, row(new byte[0], new byte[] {0, -1, '"', '\n'}));
        samples.put(
                ColumnType.DATE, row(LocalDate.of(1, 1, 1), LocalDate.of(1582, 10, 10), LocalDate.of(9999, 12, 31)));
        samples.put(ColumnType.TIME, row(LocalTime.MIDNIGHT, LocalTime.parse("23:59:59.999999")));
        samples.put(
                ColumnType.DATETIME,
                row(
                        LocalDateTime.parse("0001-01-01T00:00:00.000001"),
                        LocalDateTime.parse("9999-12-31T23:59:59.999999")));
        samples.put(
                ColumnType.INSTANT,
                row(Instant.parse("1969-12-31T23:59:59.999999Z"), Instant.parse("2038-01-19T03:14:07.000001Z")));
        return samples;
    }

    /** Parses a value as a destination prints it, into the form that {@link #comparable} gives. */
    static Object parsed(ColumnType type, String text) {
        return text == null
                ? null
                : switch (type.kind()) {
                    case BOOLEAN -> Boolean.valueOf(text);
                    case INT, LONG, UNSIGNED_LONG, DECIMAL -> new BigDecimal(text);
                    case DOUBLE -> Double.valueOf(text);
                    case TEXT, BINARY, JSON -> comparable(type, text);
                    case DATE -> LocalDate.parse(text);
                    case TIME -> LocalTime.parse(text);
                    case DATETIME -> LocalDateTime.parse(text.replace(' ', 'T'));
                    case INSTANT -> OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
                };
    }

    static Object comparable(ColumnType type, Object value) {
        try {
            return switch (type.kind()) {
                case INT, LONG -> new BigDecimal(value.toString());
                case JSON -> new ObjectMapper().readTree(value.toString());
                default ->
                    value instanceof byte[] bytes
                            ? HexFormat.of().withUpperCase().formatHex(bytes)
                            : value;
            };
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }
}
