package io.nificdc.connectors.sql.warehouse;

import java.util.Map;
import java.util.Set;

/**
 * The tags on a table. Any of them may stand for a masking policy.
 *
 * @param byColumn those that are set on columns themselves, by their full names
 * @param onTable whether the table has one, which all its columns inherit
 */
public record ColumnTags(Map<String, Set<String>> byColumn, boolean onTable) {
    public static final ColumnTags NONE = new ColumnTags(Map.of(), false);
}
