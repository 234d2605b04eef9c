package io.nificdc.connectors.kafka;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Parses settings in the format of Kafka's .properties files. */
final class PropertyLines {
    private static final int MAX_CHARACTERS = 1_000_000;

    /** Rejects a second value for a name, which would otherwise silently replace the first. */
    private static final class UniqueProperties extends Properties {
        private static final long serialVersionUID = 1L;

        @Override
        public synchronized @Nullable Object put(Object name, Object value) {
            Object earlier = super.put(name, value);
            if (earlier != null && !earlier.equals(value)) {
                throw new IllegalArgumentException(
                        name + " has two lines. Make one of them, with commas between the entries of a list");
            }
            return earlier;
        }
    }

    private PropertyLines() {}

    /**
     * Returns the settings by name.
     *
     * @throws IllegalArgumentException with a message for the user, if the text is invalid
     */
    static Map<String, String> parse(String typed) {
        if (typed.length() > MAX_CHARACTERS) {
            throw new IllegalArgumentException("properties may have 1,000,000 characters");
        }
        Properties properties = new UniqueProperties();
        try {
            properties.load(new StringReader(typed.replace("\uFEFF", "")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> values = new TreeMap<>();
        for (String name : properties.stringPropertyNames()) {
            if (!name.matches("[\\w.-]+")) {
                throw new IllegalArgumentException(
                        "properties must be lines of name=value, with no quotes, braces or commas around them");
            }
            values.put(name, properties.getProperty(name).strip());
        }
        return values;
    }
}
