package io.nificdc.core.model;

/**
 * A source table as its own database describes it.
 *
 * @param schema every column, copied or not, with the key that the source's log marks
 * @param primaryKey whether that key is declared as such, and is not just a unique index
 * @param details what the source needs in order to judge later DDL. Nothing else reads it
 */
public record Declaration(TableSchema schema, boolean primaryKey, String details) {
    public long fingerprint() {
        return schema.fingerprint() ^ Fingerprints.of(details);
    }
}
