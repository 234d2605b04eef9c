package io.nificdc.engine.state;

import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What NiFi lets a component store: one ZooKeeper node or Kubernetes ConfigMap of 1 MiB. */
public final class StateSizeLimit {
    public static final int MOST_TABLES = 3000;

    public static final String ADVICE =
            "Select fewer tables, and give the others to a second connector (./cdc flow --name)";

    /** The rest of the MiB is for the provider's own headers. */
    private static final int BYTES = 1_000_000;

    /** The lengths or the punctuation around an entry. */
    private static final int ENTRY_BYTES = 8;

    /** Enough for the longest name of a state. */
    private static final int SHORTEST_WORDS = 28;

    /** NiFi caps a value at 65,535 bytes, and a character may take three. */
    private static final int LONGEST_WORDS = 21_000;

    /** Kubernetes allows a key 253 characters, and NiFi writes keys in Base64. */
    private static final int LONGEST_KEY_BYTES = 189;

    private static final String CUT = "...";

    private StateSizeLimit() {}

    /** A table's key in View State. A name that is too long is cut, and ends in its fingerprint so that it stays unique. */
    public static String key(TableId table) {
        String name = table.toString();
        if (bytes(name) <= LONGEST_KEY_BYTES) {
            return name;
        }
        String end = CUT + Long.toHexString(Fingerprints.of(name));
        String start = name;
        while (bytes(start + end) > LONGEST_KEY_BYTES) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + end;
    }

    /** Why so many tables are refused, if they are. */
    public static Optional<String> refusal(int tables) {
        return Optional.of(tables)
                .filter(count -> count > MOST_TABLES)
                .map(count -> String.format(
                        Locale.ROOT,
                        "%,d tables are selected, and the Table State Store holds %,d. %s",
                        count,
                        MOST_TABLES,
                        ADVICE));
    }

    /** The connector's own records, and as much of the words for people as there is room for. The longest are cut first. */
    static Map<String, String> fit(Map<String, String> records, Map<String, String> words) throws IOException {
        long room = BYTES - bytes(records);
        int length = LONGEST_WORDS;
        while (bytes(words, length) > room) {
            if (length == SHORTEST_WORDS) {
                throw new IOException("it is full, as NiFi allows it 1 MB. " + ADVICE);
            }
            length = Math.max(SHORTEST_WORDS, length * 2 / 3);
        }
        Map<String, String> entries = new HashMap<>(records);
        for (Map.Entry<String, String> entry : words.entrySet()) {
            entries.put(entry.getKey(), cut(entry.getValue(), length));
        }
        return Collections.unmodifiableMap(entries);
    }

    static long bytes(Map<String, String> entries) {
        return bytes(entries, Integer.MAX_VALUE);
    }

    private static long bytes(Map<String, String> entries, int longestValue) {
        return entries.entrySet().stream()
                .mapToLong(entry -> ENTRY_BYTES + bytes(entry.getKey()) + bytes(cut(entry.getValue(), longestValue)))
                .sum();
    }

    /** As ZooKeeper's provider writes text, which is never less than UTF-8. */
    private static long bytes(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            bytes += character >= 0x800 ? 3 : character >= 0x80 || character == 0 ? 2 : 1;
        }
        return bytes;
    }

    private static String cut(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - CUT.length()) + CUT;
    }
}
