/**
 * The MySQL and MariaDB source. Start at {@code MySqlSource}, which wires the catalog, the change log and the snapshot
 * barrier. This package also checks the server's settings and the login.
 *
 * <p>A MySQL type is decoded in two places that must agree: {@code binlog.BinlogColumnDecoder} for the log, and
 * {@code snapshot.SnapshotColumnDecoder} for snapshots and comparisons. They share the code in {@code value}.
 * {@code ddl.DeclaredColumn} maps a declared type to its column type.
 */
package io.nificdc.connectors.mysql;
