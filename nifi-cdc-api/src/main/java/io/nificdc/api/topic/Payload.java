package io.nificdc.api.topic;

import io.nificdc.api.model.ColumnType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A decoded key or value.
 *
 * @param content {@link JsonValues.Text}, or maps, lists, strings, numbers, booleans and bytes
 * @param declared the column types that the payload's schema gives to its top-level fields
 * @param schemaId the schema's id in the registry, or 0 if it has none
 */
public record Payload(@Nullable Object content, Map<String, ColumnType> declared, int schemaId) {
    public static Payload of(@Nullable Object content) {
        return new Payload(content, Map.of(), 0);
    }

    public Payload with(@Nullable Object other) {
        return new Payload(other, declared, schemaId);
    }
}
