/**
 * Applies the journals and the finished snapshots to the destination tables, in one transaction for all tables.
 *
 * <p>Start at {@link io.nificdc.engine.merge.Merger}, which decides when to merge and commits through the
 * destination's {@code MergeCommitter}. {@code MergePlan} decides how far a merge goes and what it does to each table.
 * Between merges, {@code StagingCleaner} drops obsolete journals and {@code StatusWriter} updates the status view.
 */
package io.nificdc.engine.merge;
