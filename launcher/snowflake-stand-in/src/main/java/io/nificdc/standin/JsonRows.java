package io.nificdc.standin;

import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lines of JSON as rows of text, matched to a table's columns by name. Unknown keys are ignored, and invalid rows are
 * left out and listed as errors.
 */
record JsonRows(List<Table.Field> fields, List<List<@Nullable String>> rows, List<String> errors) {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    static JsonRows of(Table table, String lines, Settings settings) {
        JsonRows all = new JsonRows(List.copyOf(table.fields), new ArrayList<>(), new ArrayList<>());
        for (String line : lines.split("\n")) {
            try {
                JsonNode object = JSON.readTree(line);
                List<@Nullable String> row = all.fields.stream()
                        .map(field -> text(member(object, field.name), field))
                        .collect(toCollection(ArrayList::new));
                Database.errorIn(all.fields, row)
                        .or(() -> Optional.of("Value '" + settings.refusedText + "' is refused")
                                .filter(unused -> line.contains(settings.refusedText)))
                        .ifPresentOrElse(all.errors::add, () -> all.rows.add(row));
            } catch (JsonProcessingException e) {
                all.errors.add("Error parsing JSON");
            }
        }
        return all;
    }

    /** A name matches in any letter case, and the exact one wins. */
    private static JsonNode member(JsonNode object, String name) {
        return object.has(name)
                ? object.get(name)
                : object.propertyStream()
                        .filter(member -> member.getKey().equalsIgnoreCase(name))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(object.path(name));
    }

    /** A string that is sent to a VARIANT stays a string. */
    private static @Nullable String text(JsonNode value, Table.Field field) {
        return field.type.family() == DataType.Family.VARIANT && !value.isMissingNode()
                ? value.toString()
                : value.asText(null);
    }
}
