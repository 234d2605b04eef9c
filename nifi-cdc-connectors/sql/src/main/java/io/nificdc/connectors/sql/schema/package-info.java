/**
 * Inspects destination tables and changes their columns without losing data. {@code TableAlterer} follows the source's
 * DDL, {@code ColumnAligner} fits a table to a new snapshot, and {@code ExistingTableAdoption} takes over a table that
 * exists already.
 */
package io.nificdc.connectors.sql.schema;
