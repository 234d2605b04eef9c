package io.nificdc.connectors.sql.schema;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.OwnerTable;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The current state of a destination table that this connector may write to. */
public record TargetTable(Map<String, ExistingColumn> columns, OwnerTable.Owner owner) {

    /**
     * Throws {@link TableException} if the name is taken by a user's table, or by the copy of another source table.
     */
    public static TargetTable inspect(Session session, Warehouse warehouse, TableMapping mapping) throws SQLException {
        ControlTables control = new ControlTables(session, warehouse.dialect());
        Map<String, ExistingColumn> columns = warehouse.columns(session, mapping.target());
        return of(
                control,
                mapping,
                columns,
                control.owners().owner(mapping.target()).orElse(null));
    }

    /**
     * Does the checks of {@link #inspect}. The owner must have been read after the columns, because a merge records a
     * table before it creates it.
     */
    public static TargetTable of(
            ControlTables control,
            TableMapping mapping,
            Map<String, ExistingColumn> columns,
            OwnerTable.@Nullable Owner owner)
            throws SQLException {
        if (owner != null
                && !owner.source().equals(mapping.source())
                && (!columns.isEmpty() || control.generations().hasGenerations(owner.source()))) {
            throw taken(mapping, owner.source());
        }
        if (columns.isEmpty()) {
            return new TargetTable(columns, new OwnerTable.Owner(mapping.source(), TableMapping.NEVER_PUBLISHED, 0));
        }
        boolean ours = owner != null && !owner.published().equals(TableMapping.NEVER_PUBLISHED) && hasMetadata(columns);
        if (owner == null || !ours) {
            throw foreign(mapping, columns);
        }
        return new TargetTable(columns, owner);
    }

    static TableException taken(TableMapping mapping, TableId by) {
        return TableException.fail(
                mapping.source(),
                "its name in the destination, " + mapping.target() + ", is taken by the copy of " + by
                        + ". Rename one of them, or change Destination Schema Pattern");
    }

    static TableException foreign(TableMapping mapping, Map<String, ExistingColumn> columns) {
        return TableException.fail(
                mapping.source(),
                "the destination has a table " + mapping.target()
                        + " that this connector did not create, and it will not overwrite it. Rename or drop that table, or change Destination Schema Pattern"
                        + (hasMetadata(columns)
                                ? ". To adopt it, set Ingestion Type to incremental, then take it off the list and add it again"
                                : ""));
    }

    public static boolean hasMetadata(Map<String, ExistingColumn> columns) {
        return TableMapping.METADATA.stream().allMatch(column -> columns.containsKey(column.name()));
    }

    public boolean exists() {
        return !columns.isEmpty();
    }

    public boolean hasOtherKeyThan(TableMapping mapping) {
        return !Set.copyOf(owner.published().keyColumns())
                .equals(Set.copyOf(mapping.schema().keyColumns()));
    }
}
