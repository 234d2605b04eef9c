package io.nificdc.engine.rules;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.nificdc.api.model.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JSON parameter that is an array of objects, each for the tables that its {@link TableSelector} selects. */
final class TableRuleList<T> {
    private static final int MAX_CHARACTERS = 1_000_000;
    private static final int MAX_DEPTH = 8;

    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .enable(
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    record Entry<T>(TableSelector selector, T value) {}

    private final List<Entry<T>> entries = new ArrayList<>();
    private final boolean isBlank;

    /** Parses a parameter. Throws {@link IllegalArgumentException}, with a message for the user, if it is invalid. */
    TableRuleList(@Nullable String json, List<String> fields, Function<JsonEntry, T> reader) {
        List<String> known =
                Stream.concat(TableSelector.FIELDS.stream(), fields.stream()).toList();
        JsonNode tree = parse(Objects.toString(json, ""));
        isBlank = tree.isMissingNode();
        for (JsonNode object : tree.isArray() || isBlank ? tree : List.of(tree)) {
            try {
                JsonEntry entry = new JsonEntry(object, known);
                entries.add(new Entry<>(TableSelector.read(entry), reader.apply(entry)));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("in entry " + (entries.size() + 1) + ", " + e.getMessage(), e);
            }
        }
    }

    private static JsonNode parse(String json) {
        if (json.length() > MAX_CHARACTERS) {
            throw new IllegalArgumentException("it may have 1,000,000 characters. Select tables by patterns instead");
        }
        try {
            return JSON.readTree(json.replaceFirst("^\\s*\\x{FEFF}", "").strip());

        } catch (JsonProcessingException e) {
            String place = e.getLocation() == null
                    ? ""
                    : " at line " + e.getLocation().getLineNr() + ", column "
                            + e.getLocation().getColumnNr();
            throw new IllegalArgumentException("it is not valid JSON" + place + ": " + e.getOriginalMessage(), e);
        }
    }

    /** Returns true if the parameter has no JSON at all, not even an empty array. */
    boolean isBlank() {
        return isBlank;
    }

    List<Entry<T>> entries() {
        return entries;
    }

    Stream<T> values() {
        return entries.stream().map(Entry::value);
    }

    Stream<TableSelector> selectors() {
        return entries.stream().map(Entry::selector);
    }

    /** Finds the one entry that applies to a table. Names beat patterns, and otherwise the last entry wins. */
    Optional<Entry<T>> find(TableId table) {
        return entries.stream()
                .filter(entry -> entry.selector.selects(table))
                .reduce((best, next) -> next.selector.exactness() >= best.selector.exactness() ? next : best);
    }

    /** Returns a warning about entries that match no table, since a mistyped name would otherwise go unnoticed. */
    static Optional<String> warnOfUnused(
            String parameter, Stream<TableSelector> selectors, Collection<TableId> tables) {
        String unused = selectors
                .filter(selector -> tables.stream().noneMatch(selector::selects))
                .map(TableSelector::toString)
                .collect(joining(", "));
        return unused.isEmpty()
                ? Optional.empty()
                : Optional.of(parameter + " has entries for " + unused
                        + ", which match no replicated table. Letter case counts.");
    }
}
