package io.nificdc.connectors.kafka;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * The parsed value of the parameter Kafka Transforms.
 *
 * @param released the names that the user lets in although a mask kept them out or resembles them
 */
record TransformConfig(String text, List<Step> steps, Set<String> released) {
    static final String TRANSFORMS = "org.apache.kafka.connect.transforms.";
    static final String PREDICATES = TRANSFORMS + "predicates.";

    /**
     * A transform or a predicate.
     *
     * @param type the class name without its package, such as MaskField$Value
     */
    record Plugin(String alias, String type, Map<String, String> settings) {
        /** Returns the type without its $Key or $Value. */
        String family() {
            return StringUtils.substringBefore(type, "$");
        }

        List<String> list(String setting) {
            return entries(settings.getOrDefault(setting, ""));
        }

        /** Returns a text that is equal for two plugins that do the same, whatever their aliases. */
        String effect() {
            return type + settings;
        }
    }

    record Step(Plugin transform, @Nullable Plugin predicate, boolean negated) {
        /** Returns the pattern of the step's predicate, or null if the step has no predicate on the topic's name. */
        @Nullable
        String topicPattern() {
            return predicate != null && predicate.type.equals("TopicNameMatches")
                    ? predicate.settings.get("pattern")
                    : null;
        }

        boolean isFor(String topic) {
            String pattern = topicPattern();
            return pattern == null || topic.matches(pattern) != negated;
        }
    }

    /**
     * Parses lines in the form of a Kafka Connect configuration.
     *
     * @throws IllegalArgumentException with a message for the user, if the text is invalid
     */
    static TransformConfig parse(String text) {
        Map<String, String> settings = PropertyLines.parse(text);
        List<String> aliases = List.of(StringUtils.split(settings.getOrDefault("transforms", ""), ", "));
        for (String name : settings.keySet()) {
            if (!name.equals("transforms")
                    && !name.equals("released")
                    && !name.startsWith("predicates")
                    && aliases.stream().noneMatch(alias -> name.startsWith("transforms." + alias + "."))) {
                throw new IllegalArgumentException(
                        name + " belongs to no transform that the line transforms=... lists");
            }
        }
        return new TransformConfig(
                text,
                aliases.stream().map(alias -> step(alias, settings)).toList(),
                Set.copyOf(entries(settings.getOrDefault("released", ""))));
    }

    private static Step step(String alias, Map<String, String> settings) {
        Map<String, String> own = under("transforms." + alias + ".", settings);
        String predicate = own.remove("predicate");
        String negate = own.remove("negate");
        if (negate != null && !Strings.CI.equalsAny(negate, "true", "false")) {
            throw new IllegalArgumentException("transforms." + alias + ".negate must be true or false");
        }
        return new Step(
                plugin(alias, TRANSFORMS, own),
                predicate == null
                        ? null
                        : plugin(predicate, PREDICATES, under("predicates." + predicate + ".", settings)),
                Boolean.parseBoolean(negate));
    }

    private static Plugin plugin(String alias, String inPackage, Map<String, String> settings) {
        String type = StringUtils.defaultString(settings.remove("type"));
        return new Plugin(alias, Strings.CS.removeStart(type, inPackage), settings);
    }

    private static Map<String, String> under(String prefix, Map<String, String> settings) {
        Map<String, String> found = new TreeMap<>();
        settings.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), value);
            }
        });
        return found;
    }

    private static List<String> entries(String list) {
        return Stream.of(StringUtils.split(list, ','))
                .map(String::trim)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }
}
