package io.nificdc.api.codec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Writes one type as stored JSON and reads it back. Each codec spells out its field names, so that renaming something
 * in Java cannot change what is stored.
 *
 * @param reader throws {@link IllegalArgumentException} if the JSON is damaged
 */
public record JsonCodec<T>(Function<T, JsonNode> writer, Function<JsonNode, T> reader) {
    public static final JsonCodec<String> TEXT = new JsonCodec<>(
            TextNode::valueOf, json -> require(json, json.isTextual(), "text").textValue());
    public static final JsonCodec<Long> LONG = new JsonCodec<>(
            LongNode::valueOf,
            json -> require(json, json.isInt() || json.isLong(), "a whole number")
                    .longValue());
    public static final JsonCodec<Integer> INT = new JsonCodec<>(
            IntNode::valueOf,
            json -> require(json, json.isInt(), "a whole number of 32 bits").intValue());
    public static final JsonCodec<Boolean> BOOLEAN = new JsonCodec<>(
            BooleanNode::valueOf,
            json -> require(json, json.isBoolean(), "true or false").booleanValue());
    public static final JsonCodec<List<String>> TEXTS = TEXT.list();

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Returns a codec that stores a value as a JSON object. */
    public static <T> JsonCodec<T> object(BiConsumer<T, JsonOutput> write, Function<JsonInput, T> read) {
        return new JsonCodec<>(
                value -> {
                    ObjectNode object = JsonNodeFactory.instance.objectNode();
                    write.accept(value, new JsonOutput(object));
                    return object;
                },
                json -> read.apply(new JsonInput(require(json, json.isObject(), "an object"))));
    }

    /** Returns a codec for an enum, given the stored name of every constant. */
    @SafeVarargs
    public static <E extends Enum<E>> JsonCodec<E> names(Map.Entry<String, E>... constants) {
        Map<String, E> byName = new HashMap<>();
        Map<E, String> names = new HashMap<>();
        for (Map.Entry<String, E> constant : constants) {
            byName.put(constant.getKey(), constant.getValue());
            names.put(constant.getValue(), constant.getKey());
        }
        Class<E> type = constants[0].getValue().getDeclaringClass();
        if (names.size() != type.getEnumConstants().length) {
            throw new IllegalArgumentException("Each constant of " + type + " needs a stored name");
        }
        return new JsonCodec<>(value -> TextNode.valueOf(names.get(value)), json -> {
            E value = byName.get(json.asText());
            if (value == null) {
                throw new IllegalArgumentException(json + " is none of " + byName.keySet());
            }
            return value;
        });
    }

    public JsonCodec<List<T>> list() {
        return new JsonCodec<>(
                values -> {
                    ArrayNode array = JsonNodeFactory.instance.arrayNode(values.size());
                    values.forEach(value -> array.add(writer.apply(value)));
                    return array;
                },
                json -> {
                    List<T> values = new ArrayList<>(json.size());
                    require(json, json.isArray(), "a list").forEach(element -> values.add(reader.apply(element)));
                    return Collections.unmodifiableList(values);
                });
    }

    /** Returns a codec that stores a map as a JSON object, and keeps the order of its entries. */
    public JsonCodec<Map<String, T>> map() {
        return new JsonCodec<>(
                values -> {
                    ObjectNode object = JsonNodeFactory.instance.objectNode();
                    values.forEach((name, value) -> object.set(name, writer.apply(value)));
                    return object;
                },
                json -> {
                    Map<String, T> values = new LinkedHashMap<>();
                    require(json, json.isObject(), "an object")
                            .properties()
                            .forEach(field -> values.put(field.getKey(), reader.apply(field.getValue())));
                    return Collections.unmodifiableMap(values);
                });
    }

    public String toJson(T value) {
        return writer.apply(value).toString();
    }

    public T fromJson(String json) throws IOException {
        try {
            return reader.apply(JSON.readTree(json));
        } catch (IllegalArgumentException e) {
            throw new IOException("stored JSON is damaged: " + e.getMessage(), e);
        }
    }

    /** Jackson's accessors turn a value of another type into 0, false or nothing, which would hide the damage. */
    private static JsonNode require(JsonNode json, boolean hasType, String expected) {
        if (!hasType) {
            throw new IllegalArgumentException("expected " + expected + ", but found another value");
        }
        return json;
    }
}
