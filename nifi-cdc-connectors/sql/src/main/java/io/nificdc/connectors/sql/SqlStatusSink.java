package io.nificdc.connectors.sql;

import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.destination.StatusUpdate;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.util.Map;

/** Keeps the table behind the status view. */
final class SqlStatusSink implements StatusSink {
    private final Warehouse warehouse;
    private final SqlExecutor sql;
    private final NameMapping naming;
    private final Dialect dialect;

    SqlStatusSink(Warehouse warehouse, SqlExecutor sql, NameMapping naming) {
        this.warehouse = warehouse;
        this.sql = sql;
        this.naming = naming;
        this.dialect = warehouse.dialect();
    }

    @Override
    public void write(StatusUpdate status) {
        sql.upgrade();
        sql.run(session -> new StatusView(session, dialect, naming).write(status));
    }

    @Override
    public Map<TableId, KnownDefects> knownDefects() {
        return sql.call(session -> StatusView.defects(session, warehouse));
    }
}
