/**
 * Scans tables with COPY for snapshots and comparisons. Start at {@code TableRows}, which splits a
 * {@code PostgresTable} into key ranges. {@code OpenWriters} and {@code StalePublicationGuard} delay a table until its
 * snapshot and the log cannot both miss a change.
 */
package io.nificdc.connectors.postgresql.snapshot;
