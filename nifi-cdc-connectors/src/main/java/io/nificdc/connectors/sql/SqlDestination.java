package io.nificdc.connectors.sql;

import io.nificdc.core.destination.Catalog;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.destination.Merge;
import io.nificdc.core.destination.StagingTable;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.Column;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.RowReader;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import io.nificdc.core.model.UnavailableException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** The destination protocol in SQL, for any {@link Warehouse}. */
public final class SqlDestination implements Destination {
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final Naming naming;
    private final AtomicInteger mergesOutOfMemory = new AtomicInteger();

    public SqlDestination(Warehouse warehouse, Naming naming) {
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
        this.naming = naming;
    }

    @Override
    public String uri() {
        return warehouse.uri();
    }

    @Override
    public List<Check> check() {
        return warehouse.check();
    }

    @Override
    public boolean hasVanished() {
        return warehouse.hasVanished();
    }

    @Override
    public Optional<Catalog> catalog() {
        return call(session ->
                warehouse.columns(session, ControlTables.INSTALLATION).isEmpty()
                        ? Optional.empty()
                        : control(session).catalog(naming));
    }

    @Override
    public synchronized void install(String installation) {
        transact(session -> control(session).install(installation));
    }

    @Override
    public void prepare(Generation generation, TableSchema schema) {
        Layout layout = new Layout(generation, naming.table(generation.table()), naming.columns(schema));
        requireDistinctNames(layout);
        run(session -> {
            Target target = Target.inspect(session, warehouse, layout);
            try {
                transact(session, unused -> create(session, layout, target));
            } catch (SQLException e) {
                throw lasting(generation.table(), "its journal", e);
            }
        });
    }

    private void requireDistinctNames(Layout layout) {
        if (dialect.fold(layout.target().schema()).equals(dialect.fold(ControlTables.SCHEMA))) {
            throw TableException.fail(
                    layout.source(),
                    "the schema " + ControlTables.SCHEMA
                            + " is the connector's own. Change Destination Schema Pattern");
        }
        Set<String> names = new HashSet<>();
        for (Column column : Stream.concat(Layout.METADATA.stream(), layout.schema().journal().columns().stream())
                .toList()) {
            if (!names.add(dialect.fold(column.name()))) {
                throw TableException.fail(
                        layout.source(),
                        "in the destination its column " + column.name()
                                + " would have the name of another column, or of one that the connector adds. Rename it");
            }
        }
    }

    /** The record comes first, so that no table is ever left without one. */
    private void create(Session session, Layout layout, Target target) throws SQLException {
        control(session).record(layout);
        // An owner that is right already stays: a merge may have published the table since it was inspected.
        if (control(session)
                .owner(layout.target())
                .filter(owner -> owner.source().equals(layout.source()))
                .isEmpty()) {
            control(session).setOwner(layout.target(), new ControlTables.Owner(layout.source(), target.published()));
        }
        TableDdl ddl = new TableDdl(dialect);
        session.execute(
                "CREATE SCHEMA IF NOT EXISTS " + dialect.schema(layout.target().schema()));
        session.execute(ddl.create(layout.journal(), layout.schema().journal().columns()));
        session.execute(ddl.create(layout.load(), layout.schema().columns()));
    }

    @Override
    public void append(StagingTable table, String batchId, RowReader rows) {
        TableId name = Layout.staging(naming.table(table.source()), table.generation(), table.role());
        run(session -> {
            try {
                warehouse.load(session, name, table.schema(), batchId, rows);
            } catch (SQLException e) {
                if (!warehouse.isPassing(e) && warehouse.columns(session, name).isEmpty()) {
                    throw TableException.reload(table.source(), name + " is gone from the destination");
                }
                throw lasting(table.source(), "its rows", e);
            }
        });
    }

    @Override
    public Optional<List<Merge.Result>> apply(Merge merge) {
        return call(session -> new MergeTransaction(session, warehouse, merge, mergesOutOfMemory).run());
    }

    @Override
    public void dropLoadTable(Generation generation) {
        transact(session -> drop(session, generation, Layout::load));
    }

    @Override
    public void retire(Generation generation) {
        transact(session -> {
            drop(session, generation, Layout::load);
            drop(session, generation, Layout::journal);
            control(session).forget(generation);
        });
    }

    private void drop(Session session, Generation generation, Function<Layout, TableId> table) throws SQLException {
        Optional<Layout> layout = control(session).layout(generation);
        if (layout.isPresent()) {
            session.execute("DROP TABLE IF EXISTS " + dialect.table(table.apply(layout.get())));
        }
    }

    @Override
    public void close() {
        warehouse.close();
    }

    private ControlTables control(Session session) {
        return new ControlTables(session, dialect);
    }

    private TableException lasting(TableId table, String what, SQLException failure) throws SQLException {
        if (warehouse.isPassing(failure)) {
            throw failure;
        }
        return TableException.fail(table, "the destination refused " + what + ": " + warehouse.explain(failure));
    }

    @FunctionalInterface
    private interface Action {
        void run(Session session) throws SQLException;

        default boolean asWork(Session session) throws SQLException {
            run(session);
            return true;
        }
    }

    private void transact(Action action) {
        run(session -> transact(session, action));
    }

    private static void transact(Session session, Action action) throws SQLException {
        session.inTransaction(action::asWork);
    }

    private void run(Action action) {
        call(action::asWork);
    }

    private <T> T call(Session.Work<T> work) {
        try (Session session = warehouse.connect()) {
            return work.run(session);
        } catch (SQLException e) {
            throw new UnavailableException(uri() + ": " + warehouse.explain(e), e);
        }
    }
}
