/**
 * Merges journals and load tables into destination tables. {@code SqlMergeCommitter} is what the engine calls, and
 * {@code MergeTransaction} is where a merge commits. {@code TableMerge} does one table's part, through
 * {@code KeyedMerge} or {@code KeylessMerge}. {@code CascadeMerge} derives the changes that foreign keys have made at
 * the source.
 */
package io.nificdc.connectors.sql.merge;
