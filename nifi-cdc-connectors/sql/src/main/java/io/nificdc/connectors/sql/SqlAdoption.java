package io.nificdc.connectors.sql;

import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.util.Optional;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.destination.TableAdoption;
import io.nificdc.api.model.Generation;
import java.util.List;

/** Goes on with tables that no snapshot of this connector has filled. */
final class SqlAdoption implements TableAdoption {
private final Warehouse warehouse;
private final SqlExecutor sql;
private final NameMapping naming;
private final SqlStaging staging;

SqlAdoption(Warehouse warehouse, SqlExecutor sql, NameMapping naming, SqlStaging staging) {
this.warehouse = warehouse;
this.sql = sql;
this.naming = naming;
this.staging = staging;
}

    @Override
    public Optional<List<String>> compare(Generation generation, ReplicationSpec definition) {
        return sql.call(session ->
                new ExistingTableAdoption(session, warehouse, naming.layout(generation, definition)).compare());
    }

    @Override
    public void own(Generation generation, ReplicationSpec definition) {
        sql.upgrade();
        sql.run(session -> new ExistingTableAdoption(session, warehouse, naming.layout(generation, definition)).own());
    }

    @Override
    public void adopt(Generation generation, ReplicationSpec definition) {
        staging.prepare(
                generation,
                definition,
                (session, layout, target) -> new ExistingTableAdoption(session, warehouse, layout).fit(target));
        TableMapping layout = naming.layout(generation, definition);
        sql.run(session -> new JournalChecks(session, warehouse, layout)
                .requireExact(layout.schema().keyColumns()));
    }
}
