/**
 * Connects to the server and queries its state, for both the log and snapshots. Start at {@code PostgresServer}, the
 * connection pool. {@code Slots} creates the replication slot and checks that a position can be resumed, and
 * {@code Lsn} and {@code ResumeToken} make up a position.
 */
package io.nificdc.connectors.postgresql.server;
