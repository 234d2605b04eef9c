/**
 * Converts the MySQL values that have formats of their own: decimals, dates and times, character sets, JSON,
 * geometries and vectors. The callers are {@code binlog.BinlogColumnDecoder} and
 * {@code snapshot.SnapshotColumnDecoder}, which must produce the same bytes for the same value.
 */
package io.nificdc.connectors.mysql.value;
