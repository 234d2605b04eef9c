/**
 * Keeps users' masking policies, tags and row access policies from corrupting a table, and keeps DDL from removing
 * them. Start with {@code SnowflakePolicyGuard}.
 */
package io.nificdc.connectors.snowflake.policy;
