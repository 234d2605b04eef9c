package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.SQLException;

/** One way of getting rows into a table. Thread-safe. */
interface Loader extends AutoCloseable {
    /** Returns whether this loader can store rows with these columns and of such a size. */
    boolean takes(TableSchema schema, RowSize largest);

    Warehouse.PendingLoad load(TableId table, Batch batch) throws SQLException, IOException;

    @Override
    void close();
}
