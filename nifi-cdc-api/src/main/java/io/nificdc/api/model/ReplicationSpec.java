package io.nificdc.api.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a generation copies.
 *
 * @param schema the copied columns, with the key that merges go by
 * @param columnSelection how {@code schema} came from {@code source}
 * @param inheritance how it takes over the rows of the generation before it, or null if a snapshot brings them
 */
public record ReplicationSpec(
        TableSchema schema,
        SourceTableSchema source,
        ColumnSelection columnSelection,
        @Nullable Inheritance inheritance) {

    /**
     * Where the values of its columns come from.
     *
     * @param formerNames what each column was called before. New columns have no entry
     * @param defaults what old rows hold in new columns unless that is NULL: as SQL would cast it from text, and binary in hex
     */
    public record Inheritance(Map<String, String> formerNames, Map<String, String> defaults) {}

    /** All of a table, from a snapshot. */
    public static ReplicationSpec of(TableSchema schema) {
        return new ReplicationSpec(schema, new SourceTableSchema(schema, true, ""), ColumnSelection.ALL, null);
    }
}
