/**
 * Writes large values in slices, so that DuckDB's memory stays bounded whatever the size of the rows. Start with
 * {@code MergeSlicer}, which chooses the tables, and {@code SlicedMerge}, which explains the method.
 */
package io.nificdc.connectors.duckdb.slice;
