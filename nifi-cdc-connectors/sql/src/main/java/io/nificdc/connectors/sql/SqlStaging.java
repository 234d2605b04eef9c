package io.nificdc.connectors.sql;

import java.util.Map;
import java.io.IOException;
import java.util.OptionalLong;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.api.error.TableException;
import io.nificdc.connectors.sql.warehouse.Dialect;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.ReplicationSpec;
import java.sql.SQLException;
import java.io.UncheckedIOException;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.destination.Batch;

/** Keeps journals and load tables as tables of the warehouse. */
final class SqlStaging implements Staging {
private final Warehouse warehouse;
private final SqlExecutor sql;
private final NameMapping naming;
private final SqlMergeCommitter merges;
private final SqlReplicatedTables tables;
private final Dialect dialect;
private final RefusedBatches refusedBatches;

SqlStaging(Warehouse warehouse, SqlExecutor sql, NameMapping naming, SqlMergeCommitter merges, SqlReplicatedTables tables) {
this.warehouse = warehouse;
this.sql = sql;
this.naming = naming;
this.merges = merges;
this.tables = tables;
this.dialect = warehouse.dialect();
this.refusedBatches = new RefusedBatches();
}

    @Override
    public void prepare(Generation generation, ReplicationSpec definition) {
        prepare(generation, definition, (session, layout, target) -> {
            if (definition.inheritance() == null) {
                session.execute(dialect.createOwnTable(
                        layout.load(dialect), layout.schema().load()));
            }
        });
    }

    void prepare(Generation generation, ReplicationSpec definition, Extra extra) {
        TableMapping layout = naming.layout(generation, definition);
        layout.requireDistinctNames(dialect);
        Map<String, ColumnType.Kind> unsupported = SqlDestination.valueRange(dialect).unsupportedColumns(definition.schema());
        if (!unsupported.isEmpty()) {
            throw TableException.reloadAsText(generation.table(), unsupported);
        }
        tables.restartPurge(generation.table());
        sql.upgrade();
        sql.run(session -> {
            try {
                TargetTable target = TargetTable.inspect(session, warehouse, layout);
                session.transact(unused -> {
                    create(session, layout, target);
                    extra.make(session, layout, target);
                });
            } catch (SQLException e) {
                throw switch (warehouse.classify(e)) {
                    case PASSING, OUT_OF_MEMORY, STRAINED -> warehouse.unavailable(e);
                    case DENIED, LASTING -> sql.refused(generation.table(), "its journal", e);
                };
            }
        });
    }

    @Override
    public void renew(Generation generation, ReplicationSpec definition, OptionalLong watermark) {
        prepare(generation, definition, (session, layout, target) -> {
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
        void make(Session session, TableMapping layout, TargetTable target) throws SQLException;
    }

    /** The record comes first, so that no table is ever left without one. */
    private void create(Session session, TableMapping layout, TargetTable target) throws SQLException {
        sql.control(session).record(layout);
        // An owner that is right already stays: a merge may have published the table since it was inspected.
        if (sql.control(session)
                .owner(layout.target())
                .filter(owner -> owner.source().equals(layout.source()))
                .isEmpty()) {
            sql.control(session).setOwner(layout, target.owner());
        }
        session.execute(dialect.createSchema(layout.target().schema()));
        if (dialect.has(Dialect.Trait.HAS_GRANTS)) {
            session.execute(dialect.createSchema(SqlDestination.STAGING_SCHEMA));
        }
        session.execute(
                dialect.createOwnTable(layout.journal(dialect), layout.schema().journal()));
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
        if ((fault == Warehouse.Fault.DENIED || fault == Warehouse.Fault.LASTING)
                && !sql.call(session -> sql.exists(session, staging))) {
            return TableException.reload(source, staging + " is gone from the destination");
        }
        if (fault == Warehouse.Fault.LASTING) {
            return sql.refused(source, "its rows", failure);
        }
        return fault != Warehouse.Fault.PASSING && refusedBatches.noteRefused(source)
                ? TableException.reload(
                        source, sql.refused(source, "its rows", failure).reason())
                : warehouse.unavailable(failure);
    }

    @Override
    public void dropLoadTable(Generation generation) {
        sql.upgrade();
        sql.run(session -> {
            TableMapping layout = sql.control(session).layout(generation).orElse(null);
            if (layout != null) {
                dropStaging(session, layout.source(), layout.load(dialect));
            }
        });
    }

    @Override
    public void retire(Generation generation) {
        merges.forget(generation);
        sql.upgrade();
        sql.run(session -> {
            TableMapping layout = sql.control(session).layout(generation).orElse(null);
            if (layout != null) {
                merges.removePendingRows(session, layout);
                try {
                    dropStaging(session, layout.source(), layout.load(dialect));
                    dropStaging(session, layout.source(), layout.journal(dialect));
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
            if (warehouse.classify(e) == Warehouse.Fault.PASSING) {
                throw e;
            }
            throw sql.refused(source, "to drop " + staging, e);
        }
    }
}
