/**
 * Sends rows to Snowflake by Snowpipe Streaming or as staged files. {@code Ingestion} chooses the loader for journals
 * and load tables, and {@code TopicIngestion} chooses the appender for a topic's partition.
 */
package io.nificdc.connectors.snowflake.load;
