package io.nificdc.engine.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.TopicTable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a field's value to its column's type. A value that would change causes a {@link BadRecordException}. */
final class FieldValues {
    private static final long NANOS_PER_MICRO = 1000;
    private static final int MICRO_DIGITS = 6;
    private static final int MAX_NUMBER_LENGTH = 1000;
    private static final LocalDateTime EPOCH = LocalDateTime.of(1970, 1, 1, 0, 0);
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d{1,3})?");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    private FieldValues() {}

    /** Returns the column type for a field that has no schema. */
    static ColumnType infer(Object value) {
        return switch (value) {
            case Boolean unused -> ColumnType.BOOLEAN;
            case String unused -> ColumnType.TEXT;
            case byte[] unused -> ColumnType.BINARY;
            case BigInteger unused -> ColumnType.decimal(ColumnType.MAX_PRECISION, 0);
            case Number number -> isWhole(number) ? ColumnType.LONG : ColumnType.DOUBLE;
            default -> ColumnType.JSON;
        };
    }

    private static boolean isWhole(Number number) {
        return !(number instanceof BigDecimal || number instanceof Double || number instanceof Float);
    }

    /**
     * Converts a value to the form that {@link #write} takes.
     *
     * @param declared the field's type in its schema
     */
    static Object fit(Object value, @Nullable ColumnType declared, TopicTable.Field field) {
        ColumnType type = field.type();
        try {
            Object converted = type == null ? null : convert(value, declared, type, field);
            if (converted != null) {
                return converted;
            }
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException e) {
            throw mismatch(field);
        }
        throw mismatch(field);
    }

    private static BadRecordException mismatch(TopicTable.Field field) {
        return new BadRecordException("its value for the column " + field.name() + " does not fit " + field.declared());
    }

    private static @Nullable Object convert(
            Object value, @Nullable ColumnType declared, ColumnType type, TopicTable.Field field) {
        return switch (type.kind()) {
            case BOOLEAN ->
                value instanceof Boolean
                        ? value
                        : ("true".equals(value) || "false".equals(value))
                                ? Boolean.valueOf("true".equals(value))
                                : null;
            case INT -> Long.valueOf(number(value).intValueExact());
            case LONG -> number(value).longValueExact();
            case UNSIGNED_LONG, DECIMAL -> unscaled(number(value), type);
            case DOUBLE -> toDouble(value);
            case TEXT -> text(value, field.maxLength());
            case JSON ->
                hasShape(value, field.declared())
                        ? limited(JsonValues.print(value), RecordConverter.MAX_VALUE_BYTES)
                        : null;
            case BINARY -> value instanceof byte[] bytes ? limited(bytes, field.maxLength()) : null;
            case DATE -> day(dateTime(value, declared));
            case TIME ->
                value instanceof String text
                        ? exact(LocalTime.parse(text.replaceFirst("Z$", "")).toNanoOfDay() / NANOS_PER_MICRO, field)
                        : null;
            case DATETIME, INSTANT -> exact(ChronoUnit.MICROS.between(EPOCH, dateTime(value, declared)), field);
        };
    }

    private static @Nullable Long exact(long micros, TopicTable.Field field) {
        return field.maxLength() >= MICRO_DIGITS
                        || micros % (long) Math.pow(10, (double) MICRO_DIGITS - field.maxLength()) == 0
                ? micros
                : null;
    }

    private static boolean hasShape(Object value, String declared) {
        return declared.equals("ARRAY") ? value instanceof List : !declared.equals("OBJECT") || value instanceof Map;
    }

    private static byte @Nullable [] limited(byte[] bytes, long maxLength) {
        return bytes.length <= maxLength ? bytes : null;
    }

    private static byte @Nullable [] text(Object value, long maxLength) {
        if (value instanceof byte[]
                || (value instanceof String text && !UTF_8.newEncoder().canEncode(text))) {
            return null;
        }
        byte[] utf8 = value instanceof String text
                ? text.getBytes(UTF_8)
                : value instanceof BigDecimal number && Math.abs(number.scale()) < MAX_NUMBER_LENGTH
                        ? number.toPlainString().getBytes(UTF_8)
                        : JsonValues.print(value);
        return utf8.length <= maxLength || new String(utf8, UTF_8).codePoints().count() <= maxLength
                ? limited(utf8, RecordConverter.MAX_VALUE_BYTES)
                : null;
    }

    private static BigDecimal number(Object value) {
        BigDecimal number = switch (value) {
            case BigDecimal decimal -> decimal;
            case Long whole -> BigDecimal.valueOf(whole);
            case Integer whole -> BigDecimal.valueOf(whole);
            case Number other -> new BigDecimal(other.toString());
            case String text
            when text.length() < MAX_NUMBER_LENGTH && NUMBER.matcher(text).matches() -> new BigDecimal(text);
            default -> throw new NumberFormatException();
        };
        // Rescaling a number such as 1e999999999 would exhaust the heap.
        if (Math.abs(number.scale()) > MAX_NUMBER_LENGTH) {
            throw new ArithmeticException();
        }
        return number;
    }

    private static @Nullable BigInteger unscaled(BigDecimal number, ColumnType type) {
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
        return scaled.precision() <= type.precision() ? scaled.unscaledValue() : null;
    }

    /** Rounds a fraction to the nearest double, as any JSON parser does. A whole number must convert exactly. */
    private static @Nullable Double toDouble(Object value) {
        if (value instanceof Double || value instanceof Float || NOT_FINITE.contains(value)) {
            return Double.valueOf(value.toString());
        }
        BigDecimal number = number(value);
        double nearest = number.doubleValue();
        boolean fits = Double.isFinite(nearest)
                && (number.scale() == 0
                        ? new BigDecimal(nearest).compareTo(number) == 0
                        : nearest != 0 || number.signum() == 0);
        return fits ? nearest : null;
    }

    private static @Nullable Long day(LocalDateTime time) {
        return time.toLocalTime().equals(LocalTime.MIDNIGHT)
                ? time.toLocalDate().toEpochDay()
                : null;
    }

    /**
     * Returns the value as a time in UTC. A number counts as a time only if a schema declares it so, because nothing
     * else tells its unit.
     */
    private static LocalDateTime dateTime(Object value, @Nullable ColumnType declared) {
        String text = value.toString().replace(' ', 'T');
        LocalDateTime time;
        if (ColumnType.DATETIME.equals(declared) && NUMBER.matcher(text).matches()) {
            time = EPOCH.plus(
                    number(value)
                            .movePointRight(3)
                            .setScale(0, RoundingMode.FLOOR)
                            .longValueExact(),
                    ChronoUnit.MICROS);
        } else if (text.contains("T")) {
            TemporalAccessor parsed =
                    DateTimeFormatter.ISO_DATE_TIME.parseBest(text, OffsetDateTime::from, LocalDateTime::from);
            time = parsed instanceof OffsetDateTime zoned
                    ? zoned.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()
                    : (LocalDateTime) parsed;
        } else {
            time = LocalDate.parse(text).atStartOfDay();
        }
        if (time.getYear() < 1 || time.getYear() > 9999) {
            throw new DateTimeException("out of range");
        }
        return time.truncatedTo(ChronoUnit.MICROS);
    }

    static void write(@Nullable Object converted, RowWriter row) {
        switch (converted) {
            case null -> row.writeNull();
            case byte[] bytes -> row.writeBytes(bytes);
            case Boolean flag -> row.writeBoolean(flag);
            case Long whole -> row.writeLong(whole);
            case Double number -> row.writeDouble(number);
            default -> row.writeDecimal((BigInteger) converted);
        }
    }
}
