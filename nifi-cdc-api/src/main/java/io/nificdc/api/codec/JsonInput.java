package io.nificdc.api.codec;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JSON object that a {@link JsonCodec} reads. A number, flag, list or map that an older format lacks reads as 0,
 * false or empty.
 */
public final class JsonInput {
    private final JsonNode object;

    JsonInput(JsonNode object) {
        this.object = object;
    }

    public long number(String name) {
        return object.path(name).asLong();
    }

    public int integer(String name) {
        return object.path(name).asInt();
    }

    public boolean flag(String name) {
        return object.path(name).asBoolean();
    }

    public String text(String name) {
        return required(name, JsonCodec.TEXT);
    }

    public <T> List<T> list(String name, JsonCodec<T> element) {
        return element.list().reader().apply(object.path(name));
    }

    public <T> Map<String, T> map(String name, JsonCodec<T> value) {
        return value.map().reader().apply(object.path(name));
    }

    public <T> T required(String name, JsonCodec<T> codec) {
        T value = optional(name, codec);
        if (value == null) {
            throw new IllegalArgumentException("the field " + name + " is missing");
        }
        return value;
    }

    public <T> @Nullable T optional(String name, JsonCodec<T> codec) {
        return object.hasNonNull(name) ? codec.reader().apply(object.get(name)) : null;
    }
}
