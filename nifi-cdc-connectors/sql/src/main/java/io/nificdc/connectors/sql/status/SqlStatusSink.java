package io.nificdc.connectors.sql.status;

import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.destination.StatusUpdate;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.sql.control.SqlExecutor;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.util.Map;

/** Writes the engine's status updates to the table behind the status view. */
public final class SqlStatusSink implements StatusSink {
    private final Warehouse warehouse;
    private final SqlExecutor executor;
    private final NameMapping naming;
    private final Dialect dialect;

    public SqlStatusSink(Warehouse warehouse, SqlExecutor executor, NameMapping naming) {
        this.warehouse = warehouse;
        this.executor = executor;
        this.naming = naming;
        this.dialect = warehouse.dialect();
    }

    @Override
    public void write(StatusUpdate status) {
        executor.write(session -> new StatusView(session, dialect, naming).write(status));
    }

    @Override
    public Map<TableId, KnownDefects> knownDefects() {
        return executor.call(session -> StatusView.defects(session, warehouse));
    }
}
