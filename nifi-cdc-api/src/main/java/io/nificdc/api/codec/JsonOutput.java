package io.nificdc.api.codec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/** The JSON object that a {@link JsonCodec} writes. Its fields keep their order, which fingerprints depend on. */
public final class JsonOutput {
    private final ObjectNode object;

    JsonOutput(ObjectNode object) {
        this.object = object;
    }

    public JsonOutput put(String name, long value) {
        object.put(name, value);
        return this;
    }

    public JsonOutput put(String name, boolean value) {
        object.put(name, value);
        return this;
    }

    /** Leaves a null out. */
    public JsonOutput put(String name, @Nullable String value) {
        return put(name, value, JsonCodec.TEXT);
    }

    /** Leaves a null out. */
    public <T> JsonOutput put(String name, @Nullable T value, JsonCodec<T> codec) {
        if (value != null) {
            object.set(name, codec.writer().apply(value));
        }
        return this;
    }

    /** Leaves an empty list or map out, for a field that is newer than some stored fingerprints or that is usually empty. */
    public <T> JsonOutput putUnlessEmpty(String name, T value, JsonCodec<T> codec) {
        JsonNode json = codec.writer().apply(value);
        if (!json.isEmpty()) {
            object.set(name, json);
        }
        return this;
    }
}
