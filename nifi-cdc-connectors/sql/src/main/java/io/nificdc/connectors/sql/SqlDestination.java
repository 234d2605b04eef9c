package io.nificdc.connectors.sql;

import io.nificdc.api.destination.BulkStaging;
import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.DryRun;
import io.nificdc.api.destination.Maintenance;
import io.nificdc.api.destination.MergeCommitter;
import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.destination.TableAdmin;
import io.nificdc.api.destination.TableAdoption;
import io.nificdc.api.destination.WritePacing;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.ValueRange;
import io.nificdc.connectors.sql.control.SqlControlStore;
import io.nificdc.connectors.sql.control.SqlExecutor;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.merge.SqlMergeCommitter;
import io.nificdc.connectors.sql.privacy.SqlReplicatedTables;
import io.nificdc.connectors.sql.schema.SqlDryRun;
import io.nificdc.connectors.sql.staging.SqlAdoption;
import io.nificdc.connectors.sql.staging.SqlStaging;
import io.nificdc.connectors.sql.status.SqlStatusSink;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Implements the engine's {@link Destination} in SQL, for any {@link Warehouse}. */
public final class SqlDestination implements Destination {
    private final Warehouse warehouse;
    private final NameMapping naming;
    private final SqlExecutor executor;
    private final ControlStore control;
    private final SqlStaging staging;
    private final SqlMergeCommitter merges;
    private final SqlReplicatedTables tables;

    public SqlDestination(Warehouse warehouse, NameMapping naming) {
        this.warehouse = warehouse;
        this.naming = naming;
        executor = new SqlExecutor(warehouse, session -> new FormatUpgrade(session, warehouse).runIfDue());
        control = new SqlControlStore(warehouse, executor, naming);
        merges = new SqlMergeCommitter(warehouse, executor, naming);
        tables = new SqlReplicatedTables(warehouse, executor, naming);
        staging = new SqlStaging(warehouse, executor, naming, merges, tables);
    }

    @Override
    public String controlSchema() {
        return warehouse.dialect().controlSchema();
    }

    @Override
    public String uri() {
        return warehouse.uri();
    }

    @Override
    public List<CheckResult> check() {
        return warehouse.check();
    }

    @Override
    public ValueRange valueRange() {
        return warehouse.valueRange();
    }

    @Override
    public WritePacing writePacing() {
        return warehouse.writePacing();
    }

    @Override
    public <T> T inOneSession(Supplier<T> work) {
        return warehouse.hasSlowLogins() ? executor.sharingSession(work) : work.get();
    }

    @Override
    public List<String> warnings() {
        return warehouse.warnings();
    }

    @Override
    public Optional<BulkStaging> bulkStaging() {
        return Optional.of(staging);
    }

    @Override
    public ControlStore control() {
        return control;
    }

    @Override
    public Staging staging() {
        return staging;
    }

    @Override
    public MergeCommitter merges() {
        return merges;
    }

    @Override
    public ReplicatedTables tables() {
        return tables;
    }

    @Override
    public TableAdmin admin() {
        return tables;
    }

    @Override
    public Optional<TableAdoption> adoption() {
        return Optional.of(new SqlAdoption(warehouse, executor, naming, staging));
    }

    @Override
    public Optional<StatusSink> status() {
        return Optional.of(new SqlStatusSink(warehouse, executor, naming));
    }

    @Override
    public Optional<DryRun> newDryRun() {
        return Optional.of(new SqlDryRun(warehouse, executor, naming));
    }

    @Override
    public Optional<Maintenance> maintenance() {
        return Optional.of(merges);
    }

    @Override
    public void close() {
        warehouse.close();
    }
}
