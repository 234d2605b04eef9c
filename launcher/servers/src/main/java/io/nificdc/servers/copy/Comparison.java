package io.nificdc.servers.copy;

import io.nificdc.api.model.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * The difference between a table and the live rows of its copy.
 *
 * @param differences a few rows that only one side has
 */
public record Comparison(TableId table, long sourceRows, long copiedRows, List<String> differences) {
    private static final int SAMPLES = 5;
    private static final int SAMPLE_LENGTH = 1500;

    /** Equal rows must have equal text. */
    public static Comparison of(TableId table, List<String> expected, List<String> found) {
        Map<String, Integer> surplus = new HashMap<>();
        expected.forEach(row -> surplus.merge(row, 1, Integer::sum));
        found.forEach(row -> surplus.merge(row, -1, Integer::sum));
        List<String> differences = surplus.entrySet().stream()
                .filter(row -> row.getValue() != 0)
                .sorted(Map.Entry.comparingByKey())
                .limit(SAMPLES)
                .map(row -> (row.getValue() > 0 ? "only in the source: " : "only in the copy: ")
                        + StringUtils.abbreviate(row.getKey(), SAMPLE_LENGTH))
                .toList();
        return new Comparison(table, expected.size(), found.size(), differences);
    }

    public boolean isEqual() {
        return differences.isEmpty();
    }
}
