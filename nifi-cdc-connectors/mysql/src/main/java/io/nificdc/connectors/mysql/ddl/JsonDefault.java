package io.nificdc.connectors.mysql.ddl;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Prints a JSON document as MySQL does once it has stored it. */
final class JsonDefault {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Comparator<String> SHORTEST_FIRST =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private JsonDefault() {}

    /**
     * Returns the printed document if it is printable ASCII without escapes, and has only small whole numbers. The
     * server normalises anything else in its own way, so then the result is empty.
     */
    static Optional<String> print(String document) {
        try {
            return document.matches("[ -\\[\\]-~]*") && !document.matches(".*(\\d[.eE]|\\d{16}|-0).*")
                    ? Optional.of(print(JSON.readTree(document)))
                    : Optional.empty();
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private static String print(JsonNode node) {
        if (node.isObject()) {
            return node.propertyStream()
                    .sorted(Map.Entry.comparingByKey(SHORTEST_FIRST))
                    .map(member -> '"' + member.getKey() + "\": " + print(member.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        return node.isArray()
                ? node.valueStream().map(JsonDefault::print).collect(joining(", ", "[", "]"))
                : node.toString();
    }
}
