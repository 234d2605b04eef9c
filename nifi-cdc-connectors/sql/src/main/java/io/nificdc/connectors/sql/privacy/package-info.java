/**
 * Finds and erases excluded columns, excluded document fields and deleted rows in replicated tables and their
 * archives. Start with {@code SqlReplicatedTables}.
 */
package io.nificdc.connectors.sql.privacy;
