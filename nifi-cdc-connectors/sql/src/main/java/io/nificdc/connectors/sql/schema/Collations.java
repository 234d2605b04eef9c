package io.nificdc.connectors.sql.schema;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Refuses collations, under which the destination would take distinct rows for one. */
public final class Collations {
    private Collations() {}

    /** The load table needs no check, since it gets its defaults from the same schema as the journal. */
    public static void requireNone(Session session, Warehouse warehouse, TableMapping mapping, List<Column> compared)
            throws SQLException {
        for (TableId table : List.of(mapping.journal(warehouse.dialect()), mapping.target())) {
            Map<String, ExistingColumn> columns = warehouse.columns(session, table);
            for (Column key : compared) {
                ExistingColumn column = columns.get(key.name());
                if (column != null && column.collated()) {
                    throw TableException.fail(
                            mapping.source(),
                            "in " + table + " its column " + key.name()
                                    + " has a collation, which would merge distinct rows. Drop that table, and unset the default collation of its schema");
                }
            }
        }
    }
}
