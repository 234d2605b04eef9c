package io.nificdc.connectors.sql.staging;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.SqlExecutor;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.merge.SqlMergeCommitter;
import io.nificdc.connectors.sql.privacy.SqlReplicatedTables;
import io.nificdc.connectors.sql.schema.TargetTable;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.OptionalLong;

/** Keeps journals and load tables as tables of the warehouse. */
public final class SqlStaging implements Staging {
    private final Warehouse warehouse;
    private final SqlExecutor executor;
    private final NameMapping naming;
    private final SqlMergeCommitter merges;
    private final SqlReplicatedTables tables;
    private final Dialect dialect;
    private final RefusedBatches refusedBatches = new RefusedBatches();

    public SqlStaging(
            Warehouse warehouse,
            SqlExecutor executor,
            NameMapping naming,
            SqlMergeCommitter merges,
            SqlReplicatedTables tables) {
        this.warehouse = warehouse;
        this.executor = executor;
        this.naming = naming;
        this.merges = merges;
        this.tables = tables;
        this.dialect = warehouse.dialect();
    }

    @Override
    public void prepare(Generation generation, ReplicationSpec spec) {
        prepare(generation, spec, (session, mapping, target) -> {
            if (spec.inheritance() == null) {
                session.execute(dialect.createOwnTable(
                        mapping.load(dialect), mapping.schema().load()));
            }
        });
    }

    void prepare(Generation generation, ReplicationSpec spec, ExtraSetup setup) {
        TableMapping mapping = naming.mapping(generation, spec);
        mapping.requireDistinctNames(dialect);
        Map<String, ColumnType.Kind> unsupported = warehouse.valueRange().unsupportedColumns(spec.schema());
        if (!unsupported.isEmpty()) {
            throw TableException.reloadAsText(generation.table(), unsupported);
        }
        tables.restartPurge(generation.table());
        executor.upgrade();
        executor.run(session -> {
            try {
                TargetTable target = TargetTable.inspect(session, warehouse, mapping);
                session.transact(unused -> {
                    create(session, mapping, target);
                    setup.run(session, mapping, target);
                });
            } catch (SQLException e) {
                throw switch (warehouse.classify(e)) {
                    case TRANSIENT, OUT_OF_MEMORY, TIMEOUT_OR_INTERNAL -> warehouse.unavailable(e);
                    case DENIED, PERMANENT -> executor.refused(generation.table(), "its journal", e);
                };
            }
        });
    }

    @Override
    public void prepareWithoutSnapshot(Generation generation, ReplicationSpec spec, OptionalLong watermark) {
        prepare(generation, spec, (session, mapping, target) -> {
            if (!target.exists()) {
                throw TableException.reload(generation.table(), "its table in the destination is gone");
            }
            if (watermark.isPresent()) {
                executor.control(session).generations().setWatermark(generation, watermark.getAsLong());
            }
        });
    }

    /** Creates what a generation needs besides its control row and its journal. */
    @FunctionalInterface
    interface ExtraSetup {
        void run(Session session, TableMapping mapping, TargetTable target) throws SQLException;
    }

    /** The control row is written first, so that no table is ever left without one. */
    private void create(Session session, TableMapping mapping, TargetTable target) throws SQLException {
        executor.control(session).generations().record(mapping);
        // A correct owner is left as it is, because a merge may have published the table since it was inspected.
        if (executor.control(session)
                .owners()
                .owner(mapping.target())
                .filter(owner -> owner.source().equals(mapping.source()))
                .isEmpty()) {
            executor.control(session).owners().setOwner(mapping, target.owner());
        }
        session.execute(dialect.createSchema(mapping.target().schema()));
        TableId journal = mapping.journal(dialect);
        if (!journal.schema().equals(mapping.target().schema())) {
            session.execute(dialect.createSchema(journal.schema()));
        }
        session.execute(dialect.createOwnTable(journal, mapping.schema().journal()));
    }

    @Override
    public PendingWrite append(StagingTable table, Batch batch) {
        executor.upgrade();
        TableId name = TableMapping.staging(
                dialect,
                naming.table(table.source()),
                table.generation(),
                table.role().table());
        try {
            Warehouse.PendingLoad commit = warehouse.load(
                    name, new RenamedBatch(batch, naming.resolution().apply(batch.schema())));
            return () -> {
                try {
                    commit.await();
                    refusedBatches.noteStored(table.source());
                } catch (SQLException e) {
                    throw refusedRows(table.source(), name, e);
                }
            };
        } catch (SQLException e) {
            throw refusedRows(table.source(), name, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A batch with the destination's column names, since some loaders match values to columns by name. */
    private record RenamedBatch(Batch batch, TableSchema schema) implements Batch {
        @Override
        public String id() {
            return batch.id();
        }

        @Override
        public RowReader open() throws IOException {
            return batch.open();
        }
    }

    private RuntimeException refusedRows(TableId source, TableId staging, SQLException failure) {
        Warehouse.Fault fault = warehouse.classify(failure);
        if ((fault == Warehouse.Fault.DENIED || fault == Warehouse.Fault.PERMANENT)
                && !executor.call(session -> executor.exists(session, staging))) {
            return TableException.reload(source, staging + " is gone from the destination");
        }
        if (fault == Warehouse.Fault.PERMANENT) {
            return executor.refused(source, "its rows", failure);
        }
        return fault != Warehouse.Fault.TRANSIENT && refusedBatches.noteRefused(source)
                ? TableException.reload(
                        source, executor.refused(source, "its rows", failure).reason())
                : warehouse.unavailable(failure);
    }

    @Override
    public void dropLoadTable(Generation generation) {
        executor.upgrade();
        executor.run(session -> {
            TableMapping mapping =
                    executor.control(session).generations().mapping(generation).orElse(null);
            if (mapping != null) {
                dropStaging(session, mapping.source(), mapping.load(dialect));
            }
        });
    }

    @Override
    public void dropGeneration(Generation generation) {
        merges.forget(generation);
        executor.upgrade();
        executor.run(session -> {
            TableMapping mapping =
                    executor.control(session).generations().mapping(generation).orElse(null);
            if (mapping != null) {
                merges.removeLeftovers(session, mapping);
                try {
                    dropStaging(session, mapping.source(), mapping.load(dialect));
                    dropStaging(session, mapping.source(), mapping.journal(dialect));
                } catch (TableException refusal) {
                    // With a watermark, a merge or a takeover would mistake the generation for a current one.
                    executor.control(session).generations().clearWatermark(generation);
                    throw refusal;
                }
                executor.control(session).generations().forget(generation);
            }
        });
    }

    private void dropStaging(Session session, TableId source, TableId staging) throws SQLException {
        try {
            executor.drop(session, staging);
        } catch (SQLException e) {
            if (warehouse.classify(e) == Warehouse.Fault.TRANSIENT) {
                throw e;
            }
            throw executor.refused(source, "to drop " + staging, e);
        }
    }
}
