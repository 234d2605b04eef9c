/**
 * An embedded DuckDB file as the destination. Start with {@code DuckDbWarehouse}. {@code DuckDbFile} opens,
 * checkpoints and releases the file, {@code BatchFunction} loads rows, and {@code DeleteInsertUpsert} and
 * {@code LoadTablePromotion} are DuckDB's parts of a merge.
 */
package io.nificdc.connectors.duckdb;
