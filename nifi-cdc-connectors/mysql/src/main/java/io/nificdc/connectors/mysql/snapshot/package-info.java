/**
 * Scans tables for snapshots and comparisons. Start at {@code TableRows}, which splits a {@code MySqlTable} into key
 * ranges. {@code ChunkQuery} fetches the rows of a range, and {@code SnapshotColumnDecoder} selects and decodes each
 * MySQL type.
 */
package io.nificdc.connectors.mysql.snapshot;
