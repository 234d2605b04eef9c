package io.nificdc.connectors.sql.merge;

import io.nificdc.api.model.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A summary of a range of a journal, by which a merge skips the statements that it does not need.
 *
 * @param last the offset of the last row, or 0 if there is none
 * @param truncation the offset of the last TRUNCATE, or 0 if there is none
 * @param leavesValuesOut whether a change lacks a large value that has stayed the same
 * @param range the lowest and the highest value of each range column
 */
record JournalExtent(long last, long truncation, boolean hasDeletes, boolean leavesValuesOut, Object[] range) {
    private static final int SUMMARY_COLUMNS = 4;

    /** Reads a row of {@link MergeSql#extent}. */
    static JournalExtent of(List<@Nullable String> row) {
        return new JournalExtent(
                RowQuery.number(row, 0),
                RowQuery.number(row, 1),
                RowQuery.number(row, 2) > 0,
                RowQuery.number(row, 3) > 0,
                row.subList(SUMMARY_COLUMNS, row.size()).toArray());
    }

    static int columns(List<Column> rangeColumns) {
        return SUMMARY_COLUMNS + 2 * rangeColumns.size();
    }

    boolean isEmpty() {
        return last == 0;
    }
}
