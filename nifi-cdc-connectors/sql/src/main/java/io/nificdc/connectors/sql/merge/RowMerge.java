package io.nificdc.connectors.sql.merge;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.connectors.sql.schema.TargetTable;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** How staged rows find their places in a destination table: by their key, or by all their values. */
interface RowMerge {
    /** The columns that must compare byte for byte. */
    List<Column> compared();

    /** Those whose two ends, among the changes, make the {@code range} below. */
    List<Column> rangeColumns();

    /** Makes the live rows those of the load table, leaving equal ones untouched unless a mask may make unequal ones look equal. */
    void publish(Merge.Opening.Snapshot snapshot, TargetTable before, boolean masked) throws SQLException;

    /** Returns how many rows the changes touched. */
    long apply(String changes, Object[] range) throws SQLException;

    /** Compares the table, which has all changes up to an offset, with a reading, and repairs it if the judgement says so. Empty if the reading is not whole. A row t that meets {@code kept} is never extra. */
    Optional<ComparisonRequest.Finding> compare(ComparisonRequest comparison, long upTo, Optional<String> kept)
            throws SQLException;

    /** To be called after the changes have been applied. Throws {@link TableException} if some cannot be found again. */
    long countLiveRows(String changes, Object[] range) throws SQLException;
}
