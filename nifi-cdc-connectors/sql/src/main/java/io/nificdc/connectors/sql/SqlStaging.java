package io.nificdc.connectors.sql;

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
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.OptionalLong;

/** Keeps journals and load tables as tables of the warehouse. */
final class SqlStaging implements Staging {
    private final Warehouse warehouse;
    private final SqlExecutor sql;
    private final NameMapping naming;
    private final SqlMergeCommitter merges;
    private final SqlReplicatedTables tables;
    private final Dialect dialect;
    private final RefusedBatches refusedBatches;

    SqlStaging(
            Warehouse warehouse,
            SqlExecutor sql,
            NameMapping naming,
            SqlMergeCommitter merges,
            SqlReplicatedTables tables) {
        this.warehouse = warehouse;
        this.sql = sql;
        this.naming = naming;
        this.merges = merges;
        this.tables = tables;
        this.dialect = warehouse.dialect();
        this.refusedBatches = new RefusedBatches();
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

    void prepare(Generation generation, ReplicationSpec spec, Extra extra) {
        TableMapping mapping = naming.mapping(generation, spec);
        mapping.requireDistinctNames(dialect);
        Map<String, ColumnType.Kind> unsupported =
                SqlDestination.valueRange(dialect).unsupportedColumns(spec.schema());
        if (!unsupported.isEmpty()) {
            throw TableException.reloadAsText(generation.table(), unsupported);
        }
        tables.restartPurge(generation.table());
        sql.upgrade();
        sql.run(session -> {
            try {
                TargetTable target = TargetTable.inspect(session, warehouse, mapping);
                session.transact(unused -> {
                    create(session, mapping, target);
                    extra.make(session, mapping, target);
                });
            } catch (SQLException e) {
                throw switch (warehouse.classify(e)) {
                    case TRANSIENT, OUT_OF_MEMORY, TIMEOUT_OR_INTERNAL -> warehouse.unavailable(e);
                    case DENIED, PERMANENT -> sql.refused(generation.table(), "its journal", e);
                };
            }
        });
    }

    @Override
    public void renew(Generation generation, ReplicationSpec spec, OptionalLong watermark) {
        prepare(generation, spec, (session, mapping, target) -> {
            if (!target.exists()) {
                throw TableException.reload(generation.table(), "its table in the destination is gone");
            }
            if (watermark.isPresent()) {
                sql.control(session).setWatermark(generation, watermark.getAsLong());
            }
        });
    }

    /** What a generation needs beyond its record and its journal. */
    @FunctionalInterface
    interface Extra {
        void make(Session session, TableMapping mapping, TargetTable target) throws SQLException;
    }

    /** The record comes first, so that no table is ever left without one. */
    private void create(Session session, TableMapping mapping, TargetTable target) throws SQLException {
        sql.control(session).record(mapping);
        // An owner that is right already stays: a merge may have published the table since it was inspected.
        if (sql.control(session)
                .owner(mapping.target())
                .filter(owner -> owner.source().equals(mapping.source()))
                .isEmpty()) {
            sql.control(session).setOwner(mapping, target.owner());
        }
        session.execute(dialect.createSchema(mapping.target().schema()));
        if (dialect.has(Dialect.Trait.HAS_GRANTS)) {
            session.execute(dialect.createSchema(ConnectorSchemas.STAGING));
        }
        session.execute(dialect.createOwnTable(
                mapping.journal(dialect), mapping.schema().journal()));
    }

    @Override
    public PendingWrite append(StagingTable table, Batch batch) {
        sql.upgrade();
        TableId name = TableMapping.staging(
                dialect,
                naming.table(table.source()),
                table.generation(),
                table.role().table());
        try {
            Warehouse.Commit commit =
                    warehouse.load(name, new Renamed(batch, naming.resolution().apply(batch.schema())));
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

    /** Some loaders match values to columns by name. */
    private record Renamed(Batch batch, TableSchema schema) implements Batch {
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
                && !sql.call(session -> sql.exists(session, staging))) {
            return TableException.reload(source, staging + " is gone from the destination");
        }
        if (fault == Warehouse.Fault.PERMANENT) {
            return sql.refused(source, "its rows", failure);
        }
        return fault != Warehouse.Fault.TRANSIENT && refusedBatches.noteRefused(source)
                ? TableException.reload(
                        source, sql.refused(source, "its rows", failure).reason())
                : warehouse.unavailable(failure);
    }

    @Override
    public void dropLoadTable(Generation generation) {
        sql.upgrade();
        sql.run(session -> {
            TableMapping mapping = sql.control(session).mapping(generation).orElse(null);
            if (mapping != null) {
                dropStaging(session, mapping.source(), mapping.load(dialect));
            }
        });
    }

    @Override
    public void retire(Generation generation) {
        merges.forget(generation);
        sql.upgrade();
        sql.run(session -> {
            TableMapping mapping = sql.control(session).mapping(generation).orElse(null);
            if (mapping != null) {
                merges.removePendingRows(session, mapping);
                try {
                    dropStaging(session, mapping.source(), mapping.load(dialect));
                    dropStaging(session, mapping.source(), mapping.journal(dialect));
                } catch (TableException refusal) {
                    // With a watermark it would pass for current, in a merge or a takeover.
                    sql.control(session).clearWatermark(generation);
                    throw refusal;
                }
                sql.control(session).forget(generation);
            }
        });
    }

    private void dropStaging(Session session, TableId source, TableId staging) throws SQLException {
        try {
            sql.drop(session, staging);
        } catch (SQLException e) {
            if (warehouse.classify(e) == Warehouse.Fault.TRANSIENT) {
                throw e;
            }
            throw sql.refused(source, "to drop " + staging, e);
        }
    }
}
