package io.nificdc.connectors.sql.schema;

import java.util.Map;
import java.util.List;
import java.sql.SQLException;

import io.nificdc.api.error.TableException;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.api.model.Column;
import io.nificdc.connectors.jdbc.Session;


/** Refuses collations, under which the destination would take distinct rows for one. */
public final class Collations {
    private Collations() {}

    /** The load table has the same schema's defaults as the journal. */
    public static void requireNone(Session session, Warehouse warehouse, TableMapping mapping, List<Column> compared) throws SQLException {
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
