package io.nificdc.connectors.snowflake;

/** The kind of destination tables. Journals and load tables are standard tables in both cases. */
public enum StorageFormat {
    STANDARD,
    ICEBERG
}
