package io.nificdc.api.codec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JSON object that a {@link JsonCodec} reads. A number, flag, list or map that an older format lacks reads as 0,
 * false or empty. A value of the wrong type is refused.
 */
public final class JsonInput {
    private final JsonNode object;

    JsonInput(JsonNode object) {
        this.object = object;
    }

    public long number(String name) {
        return requireNonNullElse(optional(name, JsonCodec.LONG), 0L);
    }

    public int integer(String name) {
        return requireNonNullElse(optional(name, JsonCodec.INT), 0);
    }

    public boolean flag(String name) {
        return requireNonNullElse(optional(name, JsonCodec.BOOLEAN), false);
    }

    public String text(String name) {
        return required(name, JsonCodec.TEXT);
    }

    public <T> List<T> list(String name, JsonCodec<T> element) {
        return requireNonNullElse(optional(name, element.list()), List.of());
    }

    public <T> Map<String, T> map(String name, JsonCodec<T> value) {
        return requireNonNullElse(optional(name, value.map()), Map.of());
    }

    public <T> T required(String name, JsonCodec<T> codec) {
        T value = optional(name, codec);
        if (value == null) {
            throw new IllegalArgumentException("the field " + name + " is missing");
        }
        return value;
    }

    public <T> @Nullable T optional(String name, JsonCodec<T> codec) {
        try {
            return object.hasNonNull(name) ? codec.reader().apply(object.get(name)) : null;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }
}
