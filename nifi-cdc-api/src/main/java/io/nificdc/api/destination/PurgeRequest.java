package io.nificdc.api.destination;

import io.nificdc.api.model.TableId;
import java.util.List;

/**
 * Says what to erase from a table's copy and its archives. The destination must carry it out only if its
 * {@link ControlState} still has this installation.
 *
 * @param columns the columns to erase, by the names that {@link ReplicatedTables#storedColumns} gives
 * @param fields the paths to erase from the table's documents
 * @param deletedRows whether to erase the rows that are flagged as deleted, and the merged changes that the journal still holds
 * @param kept the rows that must stay in the journal nevertheless
 */
public record PurgeRequest(
        String installation,
        TableId table,
        List<String> columns,
        List<String> fields,
        boolean deletedRows,
        Merge.RetainedRows kept) {
    public PurgeRequest(
            String installation, TableId table, List<String> columns, List<String> fields, boolean deletedRows) {
        this(installation, table, columns, fields, deletedRows, Merge.RetainedRows.NOTHING);
    }

    public boolean isEmpty() {
        return columns.isEmpty() && fields.isEmpty() && !deletedRows;
    }
}
