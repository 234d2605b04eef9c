/**
 * Finds the selected tables, and scans their rows for snapshots and comparisons.
 *
 * <p>Start at {@link io.nificdc.engine.snapshot.SnapshotPlanner}. It adds tables to the state
 * ({@code TableDiscovery}), prepares them ({@code TableInitializer}) and divides each scan into chunks of keys, which
 * {@code ChunkFetcher} turns into batches. The merge publishes a finished snapshot. {@code SetupChecks} and
 * {@code StartPreview} tell what a start would do, without changing anything.
 */
package io.nificdc.engine.snapshot;
