/**
 * Builds the text of merge statements, for the shared merge and for the strategies of warehouses. Start with
 * {@code MergeSql}. Nothing here runs a statement.
 */
package io.nificdc.connectors.sql.statement;
