package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;

/**
 * How the connector writes to a Snowflake database.
 *
 * @param mergeStatements how many statements a merge's transaction runs at once, if the account allows it
 */
public record SnowflakeSettings(
        StorageFormat format,
        IngestionMethod method,
        TopicIngestion.Options topics,
        int mergeStatements,
        String controlSchema) {
    public static final int DEFAULT_MERGE_STATEMENTS = 8;

    public SnowflakeSettings(StorageFormat format, IngestionMethod method, TopicIngestion.Options topics) {
        this(format, method, topics, DEFAULT_MERGE_STATEMENTS, ConnectorSchemas.CONTROL);
    }
}
