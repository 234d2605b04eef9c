package io.nificdc.api.model;

/** Identifies one scan of a source table. A scan reads a table's rows for a snapshot or for a comparison. */
public sealed interface ScanId {
    TableId table();

    /** The scan that fills a generation's load table. */
    record Snapshot(Generation generation) implements ScanId {
        @Override
        public TableId table() {
            return generation.table();
        }
    }

    /**
     * The scan for one comparison.
     *
     * @param addedAt see {@link Generation}
     * @param number counts the table's comparisons
     */
    record Comparison(TableId table, long addedAt, int number) implements ScanId {}
}
