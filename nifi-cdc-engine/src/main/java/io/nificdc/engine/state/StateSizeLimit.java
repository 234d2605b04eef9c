package io.nificdc.engine.state;

import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Keeps the state within what NiFi lets a component store: one ZooKeeper node or Kubernetes ConfigMap of 1 MiB. */
public final class StateSizeLimit {
    public static final int MAX_TABLES = 3000;

    public static final String ADVICE =
            "Select fewer tables, and give the others to a second connector (./cdc flow --name)";

    /** The bytes that the entries may take. The rest of the MiB is for the state provider's own headers. */
    private static final int MAX_BYTES = 1_000_000;

    /** The overhead of one entry, for the stored lengths or the punctuation around it. */
    private static final int ENTRY_BYTES = 8;

    /** A description is never cut below this length, which holds the longest name of a table phase. */
    private static final int MIN_DESCRIPTION_LENGTH = 28;

    /** NiFi caps a value at 65,535 bytes, and a character may take three. */
    private static final int MAX_DESCRIPTION_LENGTH = 21_000;

    /** Kubernetes allows a key 253 characters, and NiFi writes keys in Base64. */
    private static final int MAX_KEY_BYTES = 189;

    private static final String ELLIPSIS = "...";

    private StateSizeLimit() {}

    /**
     * Returns a table's key in View State. A name that is too long is cut, and ends in its fingerprint so that it
     * stays unique.
     */
    public static String key(TableId table) {
        String name = table.toString();
        if (bytes(name) <= MAX_KEY_BYTES) {
            return name;
        }
        String end = ELLIPSIS + Long.toHexString(Fingerprints.of(name));
        String start = name;
        while (bytes(start + end) > MAX_KEY_BYTES) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + end;
    }

    /** Returns the message that refuses this number of tables, or empty if the state can hold them. */
    public static Optional<String> refusal(int tables) {
        return Optional.of(tables)
                .filter(count -> count > MAX_TABLES)
                .map(count -> String.format(
                        Locale.ROOT,
                        "%,d tables are selected, and the Table State Store holds %,d. %s",
                        count,
                        MAX_TABLES,
                        ADVICE));
    }

    /**
     * Returns all of the connector's own records, and as much of the readable descriptions as there is room for. The
     * longest descriptions are cut first.
     */
    static Map<String, String> fit(Map<String, String> records, Map<String, String> descriptions) throws IOException {
        long room = MAX_BYTES - bytes(records);
        int length = MAX_DESCRIPTION_LENGTH;
        while (bytes(descriptions, length) > room) {
            if (length == MIN_DESCRIPTION_LENGTH) {
                throw new IOException("it is full, as NiFi allows it 1 MB. " + ADVICE);
            }
            length = Math.max(MIN_DESCRIPTION_LENGTH, length * 2 / 3);
        }
        Map<String, String> entries = new HashMap<>(records);
        for (Map.Entry<String, String> entry : descriptions.entrySet()) {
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

    /** Counts bytes as ZooKeeper's state provider writes text, which is never fewer than in UTF-8. */
    private static long bytes(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            bytes += character >= 0x800 ? 3 : character >= 0x80 || character == 0 ? 2 : 1;
        }
        return bytes;
    }

    private static String cut(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - ELLIPSIS.length()) + ELLIPSIS;
    }
}
