package io.nificdc.api.model;

import java.util.List;
import java.util.Set;

/**
 * A source table as its own database describes it.
 *
 * @param schema every column, copied or not, with the key that the source's log marks
 * @param primaryKey whether that key is declared as such, and is not just a unique index
 * @param details what the source needs in order to judge later DDL. Nothing else reads it
 * @param unlogged the columns whose old values the log never has. A deleted row without a key is found by the others
 */
public record SourceTableSchema(
        TableSchema schema, boolean primaryKey, String details, Set<Trait> traits, List<String> unlogged) {
    public enum Trait {
        /** The log has no other values of a deleted row, so its copy keeps those that it had. */
        DELETES_BY_KEY_ALONE,
        /** The key is text of our own making, so no table that another tool has filled can be adopted. */
        ENCODED_KEY,
        /** The log would not tell of DDL from just before this was read, so a snapshot must start after that. */
        UNLOGGED_DDL
    }

    public SourceTableSchema(TableSchema schema, boolean primaryKey, String details) {
        this(schema, primaryKey, details, Set.of());
    }

    public SourceTableSchema(TableSchema schema, boolean primaryKey, String details, Set<Trait> traits) {
        this(schema, primaryKey, details, traits, List.of());
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public long fingerprint() {
        return schema.fingerprint() ^ Fingerprints.of(details);
    }
}
