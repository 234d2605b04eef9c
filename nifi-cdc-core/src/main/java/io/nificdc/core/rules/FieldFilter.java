package io.nificdc.core.rules;

import java.util.Arrays;
import java.util.List;

/** Reads one entry of Field Filter JSON. */
final class FieldFilter {
    static final List<String> FIELDS = List.of("excluded");

    private FieldFilter() {}

    /** The excluded paths in order, without those that lie inside another. */
    static List<String> read(EntryFields entry) {
        if (!entry.has("excluded")) {
            throw new IllegalArgumentException("give excluded, such as [\"password\", \"card.number\"]");
        }
        List<String> paths =
                entry.names("excluded").stream().map(FieldFilter::path).toList();
        return paths.stream()
                .filter(path -> paths.stream().noneMatch(outer -> path.startsWith(outer + ".")))
                .distinct()
                .sorted()
                .toList();
    }

    private static String path(String typed) {
        List<String> steps =
                Arrays.stream(typed.split("\\.", -1)).map(String::strip).toList();
        if (steps.stream().anyMatch(step -> step.isEmpty() || step.matches("(?s)\\$.*|.*(\\x00|\\[\\d*]).*|\\*+"))) {
            throw new IllegalArgumentException(
                    typed
                            + " is not a path. Write the names of fields with dots between them, and without $, * or brackets. A path goes through every element of an array");
        }
        if (steps.getFirst().equals("_id")) {
            throw new IllegalArgumentException("_id is the key, and cannot be excluded");
        }
        return String.join(".", steps);
    }
}
