package io.nificdc.connectors.sql.staging;

import io.nificdc.api.destination.TableAdoption;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.connectors.sql.control.SqlExecutor;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.schema.Collations;
import io.nificdc.connectors.sql.schema.ExistingTableAdoption;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.util.List;
import java.util.Optional;

/** Adopts existing tables that no snapshot of this connector has filled. */
public final class SqlAdoption implements TableAdoption {
    private final Warehouse warehouse;
    private final SqlExecutor executor;
    private final NameMapping naming;
    private final SqlStaging staging;

    public SqlAdoption(Warehouse warehouse, SqlExecutor executor, NameMapping naming, SqlStaging staging) {
        this.warehouse = warehouse;
        this.executor = executor;
        this.naming = naming;
        this.staging = staging;
    }

    @Override
    public Optional<List<String>> compare(Generation generation, ReplicationSpec spec) {
        return executor.call(
                session -> new ExistingTableAdoption(session, warehouse, naming.mapping(generation, spec)).compare());
    }

    @Override
    public void own(Generation generation, ReplicationSpec spec) {
        executor.write(
                session -> new ExistingTableAdoption(session, warehouse, naming.mapping(generation, spec)).own());
    }

    @Override
    public void adopt(Generation generation, ReplicationSpec spec) {
        staging.prepare(
                generation,
                spec,
                (session, mapping, target) -> new ExistingTableAdoption(session, warehouse, mapping).fit(target));
        TableMapping mapping = naming.mapping(generation, spec);
        executor.run(session -> Collations.requireNone(
                session, warehouse, mapping, mapping.schema().keyColumns()));
    }
}
