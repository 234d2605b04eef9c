package io.nificdc.connectors.sql.merge;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.model.Column;
import io.nificdc.connectors.sql.schema.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Matches staged rows with the rows of a destination table, either by their key or by all their values. */
interface RowMerge {
    /** Returns the columns that must compare byte for byte. */
    List<Column> compared();

    /** Returns the columns whose lowest and highest changed values make up {@link JournalExtent#range}. */
    List<Column> rangeColumns();

    /**
     * Makes the live rows those of the load table. Equal rows stay untouched, unless the table is {@code masked},
     * since masks can make different rows look equal.
     */
    void publish(Merge.Preparation.Snapshot snapshot, TargetTable before, boolean masked) throws SQLException;

    /** Applies the changes, and returns how many rows they touched. */
    long apply(String changes, JournalExtent extent) throws SQLException;

    /**
     * Compares the table, which has all changes up to an offset, with a scan, and repairs it if the request says so.
     * Returns nothing if the scan is incomplete. A row t that meets {@code kept} never counts as extra.
     */
    Optional<ComparisonRequest.Finding> compare(ComparisonRequest comparison, long upTo, Optional<String> kept)
            throws SQLException;

    /**
     * Returns an expression that counts the rows of these applied changes that a policy hides, unless {@link #apply}
     * notices such rows itself. Its parameters are {@link JournalExtent#range}.
     */
    Optional<String> hiddenRowCount(String changes);
}
