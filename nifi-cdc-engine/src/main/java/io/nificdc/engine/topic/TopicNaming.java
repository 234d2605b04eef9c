package io.nificdc.engine.topic;

import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.TopicSelection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Derives the names of tables and columns by the rules of Snowflake's Kafka connector. */
public final class TopicNaming {
    private static final Pattern IDENTIFIER = Pattern.compile("[_a-zA-Z][_$a-zA-Z0-9]+");
    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]|\"\")++)\"");

    private final String schema;
    private final Map<String, String> tables = new LinkedHashMap<>();

    /**
     * Parses the schema's name and the topic-to-table map.
     *
     * @throws IllegalArgumentException with a message for the user, if either is invalid
     */
    public TopicNaming(String schema, String topicToTable) {
        this.schema = typedName(schema);
        for (String entry : TopicSelection.entries(topicToTable)) {
            int colon = entry.lastIndexOf(':');
            if (colon <= 0) {
                throw new IllegalArgumentException("each entry must be topic:table, and " + entry + " is not");
            }
            String topic = TopicSelection.pattern(TopicSelection.unquoted(entry.substring(0, colon)))
                    .pattern();
            String table = typedName(entry.substring(colon + 1));
            if (!table.equals(tables.computeIfAbsent(topic, unused -> table))) {
                throw new IllegalArgumentException(topic + " is mapped to two tables");
            }
        }
    }

    private static String typedName(String typed) {
        String name = typed.strip();
        if (!QUOTED.matcher(name).matches() && !name.matches("[\\p{L}\\p{N}_$-]+")) {
            throw new IllegalArgumentException(
                    "'" + name
                            + "' must be one name, without its database or schema. If the name has other characters than letters, digits, _, $ and -, put it in double quotes");
        }
        return resolve(name);
    }

    /** Resolves a name as SQL does: to upper case, unless it is in double quotes. */
    public static String resolve(String name) {
        return QUOTED.matcher(name).matches()
                ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                : name.toUpperCase(Locale.ROOT);
    }

    public TableId table(String topic) {
        return new TableId(
                schema,
                Optional.ofNullable(tables.get(topic))
                        .or(() -> tables.entrySet().stream()
                                .filter(entry -> topic.matches(entry.getKey()))
                                .map(Map.Entry::getValue)
                                .findFirst())
                        .orElseGet(() -> resolve(generated(topic))));
    }

    private static String generated(String topic) {
        return IDENTIFIER.matcher(topic).matches()
                ? topic
                : topic.replaceFirst("^(?![_a-zA-Z])", "_").replaceAll("[^_$a-zA-Z0-9]", "_") + "_"
                        + Math.abs((long) topic.hashCode());
    }
}
