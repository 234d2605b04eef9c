/**
 * Connects to the server and queries its state, for both the log and snapshots. Start at {@code MySqlServer}, the
 * connection pool. {@code BinlogOffsets} and {@code GtidSet} represent positions, and {@code CommitVisibility} waits
 * until queries see what has been logged.
 */
package io.nificdc.connectors.mysql.server;
