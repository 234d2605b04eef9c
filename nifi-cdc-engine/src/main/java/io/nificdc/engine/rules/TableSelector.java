package io.nificdc.engine.rules;

import io.nificdc.api.model.TableId;
import io.nificdc.api.support.SimilarNames;
import java.util.List;

/**
 * The tables that an entry of a JSON parameter applies to. Schema and table are each a name or a regular expression.
 */
public record TableSelector(String schema, boolean schemaIsPattern, String table, boolean tableIsPattern) {
    static final List<String> FIELDS = List.of("schema", "schemaPattern", "table", "tablePattern");

    static TableSelector read(JsonEntry entry) {
        return new TableSelector(
                part(entry, "schema"), entry.has("schemaPattern"), part(entry, "table"), entry.has("tablePattern"));
    }

    private static String part(JsonEntry entry, String field) {
        if (entry.has(field) == entry.has(field + "Pattern")) {
            throw new IllegalArgumentException("give either " + field + " or " + field + "Pattern");
        }
        return entry.pattern(field + "Pattern").or(() -> entry.text(field)).orElseThrow();
    }

    public boolean selects(TableId id) {
        return (schemaIsPattern ? id.schema().matches(schema) : id.schema().equals(schema))
                && (tableIsPattern ? id.name().matches(table) : id.name().equals(table));
    }

    /** Returns true if this may be a mistyped selector for a table. A similar table name counts in any schema. */
    public boolean resembles(TableId id) {
        return SimilarNames.isVariant(table, id.toString())
                || (resembles(table, tableIsPattern, id.name())
                        && (!tableIsPattern || resembles(schema, schemaIsPattern, id.schema())));
    }

    private static boolean resembles(String typed, boolean isPattern, String actual) {
        return SimilarNames.isNearMiss(typed, actual) || (isPattern && actual.matches("(?iu)" + typed));
    }

    /** Returns how many of the two parts are names rather than patterns. */
    int exactness() {
        return (schemaIsPattern ? 0 : 1) + (tableIsPattern ? 0 : 1);
    }

    public boolean namesOneTable() {
        return !schemaIsPattern && !tableIsPattern;
    }

    /** Returns the selector for messages, with each pattern between slashes. */
    @Override
    public String toString() {
        return (schemaIsPattern ? "/" + schema + "/" : schema) + "." + (tableIsPattern ? "/" + table + "/" : table);
    }
}
