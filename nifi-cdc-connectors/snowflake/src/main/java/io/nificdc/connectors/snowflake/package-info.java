/**
 * A Snowflake database as the destination. Start with {@code SnowflakeWarehouse}. This package has Snowflake's
 * dialect, its table formats and its parts of a merge. Rows are sent by {@code load}, and {@code policy} deals with
 * masking and row access policies.
 */
package io.nificdc.connectors.snowflake;
