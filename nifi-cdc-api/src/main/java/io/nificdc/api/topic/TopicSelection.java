package io.nificdc.api.topic;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** The topics to load: those that the user has named, and those that match a pattern. */
public record TopicSelection(List<String> names, List<Pattern> patterns) {
    private static final Pattern NAME = Pattern.compile("[\\w.-]+");
    private static final int MAX_CHARACTERS = 100_000;

    /**
     * Parses a list of topic names and patterns.
     *
     * @throws IllegalArgumentException with a message for the user, if the text is invalid
     */
    public static TopicSelection parse(String typed) {
        List<String> entries =
                entries(typed).stream().map(TopicSelection::unquoted).distinct().toList();
        if (entries.isEmpty()) {
            throw new IllegalArgumentException(
                    "it must name topics, such as orders, payments, or a pattern, such as shop\\..*");
        }
        return new TopicSelection(
                entries.stream().filter(NAME.asMatchPredicate()).toList(),
                entries.stream()
                        .filter(NAME.asMatchPredicate().negate())
                        .map(TopicSelection::pattern)
                        .toList());
    }

    /** Splits a list at commas and line breaks. A comma within braces belongs to a pattern, so it does not split. */
    public static List<String> entries(String typed) {
        if (typed.length() > MAX_CHARACTERS) {
            throw new IllegalArgumentException("it may have 100,000 characters. Use a pattern instead");
        }
        return Arrays.stream(typed.replace("\uFEFF", "").split("[\\r\\n]|,(?!\\d*})"))
                .map(entry -> entry.replace('\u00a0', ' ').strip())
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    public static String unquoted(String entry) {
        return entry.strip().replaceFirst("^([\"'`])(.*)\\1$", "$2");
    }

    public static Pattern pattern(String regex) {
        if (Pattern.compile("[\\s;\"'`]").matcher(regex).find()) {
            throw new IllegalArgumentException(
                    "no topic can match " + regex + ". Put commas between topics, and no quotes around the list");
        }
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    regex + " is neither a topic's name nor a regular expression: " + e.getDescription()
                            + ". Any text is .*",
                    e);
        }
    }

    public Pattern asOnePattern() {
        return Pattern.compile(Stream.concat(
                        names.stream().map(Pattern::quote), patterns.stream().map(Pattern::pattern))
                .collect(joining(")|(?:", "(?:", ")")));
    }

    public boolean includes(String topic) {
        return asOnePattern().matcher(topic).matches();
    }
}
