package io.nificdc.services.api;

import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.util.FormatUtils;
import org.jspecify.annotations.Nullable;

/**
 * Parses property values leniently, as people type them. The parsing methods throw {@link IllegalArgumentException},
 * with a message for the user.
 */
public final class PropertyValues {
    private enum Flag {
        FALSE,
        TRUE
    }

    private PropertyValues() {}

    /** Parses an enum constant in any letter case, with spaces, hyphens or underscores between its words. */
    public static <T extends Enum<T>> T option(Class<T> options, String typed, String choices) {
        String name = unquoted(typed).replaceAll("[\\s_-]+", "_");
        return Arrays.stream(options.getEnumConstants())
                .filter(option -> option.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("it must be " + choices));
    }

    /** Parses a size such as 512 MB. */
    public static long bytes(String typed, long min, long max, String expectation) {
        String size = unquoted(typed).toUpperCase(Locale.ROOT);
        long bytes = DataUnit.DATA_SIZE_PATTERN.matcher(size).matches()
                ? DataUnit.parseDataSize(size, DataUnit.B).longValue()
                : -1;
        if (bytes < min || bytes > max) {
            throw new IllegalArgumentException("it must be a size " + expectation);
        }
        return bytes;
    }

    /** Parses a duration such as 10 sec. */
    public static Duration duration(String typed, Duration min, Duration max, String expectation) {
        String time = unquoted(typed).toLowerCase(Locale.ROOT);
        Duration duration = FormatUtils.TIME_DURATION_PATTERN.matcher(time).matches()
                ? Duration.ofMillis((long) FormatUtils.getPreciseTimeDuration(time, TimeUnit.MILLISECONDS))
                : Duration.ofMillis(-1);
        if (duration.compareTo(min) < 0 || duration.compareTo(max) > 0) {
            throw new IllegalArgumentException("it must be a time with its unit, " + expectation);
        }
        return duration;
    }

    /** Parses a whole number below a billion, with or without thousands separators. */
    public static int count(String typed, int min, int max, String expectation) {
        String number = unquoted(typed);
        int count = number.matches("\\d{1,9}|\\d{1,3}([,_ ]\\d{3}){1,2}")
                ? Integer.parseInt(number.replaceAll("\\D", ""))
                : -1;
        if (count < min || count > max) {
            throw new IllegalArgumentException("it must be a whole number " + expectation);
        }
        return count;
    }

    public static int positive(String typed) {
        return count(typed, 1, Integer.MAX_VALUE, "from 1 to below a billion, such as 10000");
    }

    public static boolean flag(String typed) {
        return option(Flag.class, typed, "true or false") == Flag.TRUE;
    }

    /** Returns a component's values, with null for a property that is not set. */
    public static Function<PropertyDescriptor, @Nullable String> of(PropertyContext context) {
        return property -> context.getProperty(property).getValue();
    }

    /** Wraps the values so that a property that is not set has its default, or else is blank. */
    public static Function<PropertyDescriptor, String> orDefaults(
            Function<PropertyDescriptor, @Nullable String> values) {
        return property -> Objects.toString(values.apply(property), Objects.toString(property.getDefaultValue(), ""));
    }

    /** Removes the spaces and one pair of quotes around the text. */
    public static String unquoted(String typed) {
        return typed.strip().replaceFirst("(?s)^([\"'])(.*)\\1$", "$2");
    }
}
