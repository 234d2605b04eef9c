/**
 * Scans collections for snapshots and comparisons. Start at {@code IndexRanges}, which splits a
 * {@code SourceCollection} into ranges of its _id index. {@code FieldSample} lists the field paths that documents
 * have.
 */
package io.nificdc.connectors.mongodb.snapshot;
