package io.nificdc.api.destination;

import io.nificdc.api.model.TableId;
import java.util.List;

/**
 * What to erase from a table's copy and its archives. It holds only if the catalog's installation still does.
 *
 * @param columns by the names that {@link ReplicatedTables#storedColumns} gives
 * @param fields paths in its documents
 * @param deletedRows whether the rows go that are flagged as deleted
 */
public record PurgeRequest(
        String installation, TableId table, List<String> columns, List<String> fields, boolean deletedRows) {
    public boolean isEmpty() {
        return columns.isEmpty() && fields.isEmpty() && !deletedRows;
    }
}
