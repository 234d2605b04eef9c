package io.nificdc.connectors.sql;

import io.nificdc.core.destination.Merge;
import io.nificdc.core.model.Column;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One merge: its DDL, then its compare-and-set, then every table's rows. */
final class MergeTransaction {
    /** {@code target} is looked at only for a snapshot, which may have to change it. */
    private record TableWork(
            Merge.Step step, Layout layout, @Nullable Target target) {}

    private static final int TRIES_WITHOUT_MEMORY = 3;

    private final Session session;
    private final Warehouse warehouse;
    private final ControlTables control;
    private final Merge merge;
    private final AtomicInteger outOfMemory;
    private @Nullable TableWork inProgress;

    /** {@code outOfMemory} counts the merges in a row that have run out of it. */
    MergeTransaction(Session session, Warehouse warehouse, Merge merge, AtomicInteger outOfMemory) {
        this.outOfMemory = outOfMemory;
        this.session = session;
        this.warehouse = warehouse;
        this.control = new ControlTables(session, warehouse.dialect());
        this.merge = merge;
    }

    Optional<List<Merge.Result>> run() throws SQLException {
        if (!control.isCurrent(merge)) {
            return Optional.empty();
        }
        List<TableWork> tables = new ArrayList<>();
        for (Merge.Step step : merge.steps()) {
            Layout layout = control.layout(step.generation())
                    .orElseThrow(() -> TableException.reload(
                            step.generation().table(), "the destination has no record of its journal"));
            tables.add(new TableWork(step, layout, step.publish() ? Target.inspect(session, warehouse, layout) : null));
        }
        try {
            Optional<List<Merge.Result>> results = session.inTransaction(unused -> apply(tables));
            outOfMemory.set(0);
            return results;
        } catch (SQLException e) {
            // All tables share the merge, so one that never fits must not hold them up for ever.
            boolean neverFits = warehouse.isOutOfMemory(e) && outOfMemory.incrementAndGet() >= TRIES_WITHOUT_MEMORY;
            if (inProgress == null || (warehouse.isPassing(e) && !neverFits)) {
                throw e;
            }
            outOfMemory.set(0);
            throw diagnose(inProgress, e);
        }
    }

    private Optional<List<Merge.Result>> apply(List<TableWork> tables) throws SQLException {
        // DDL comes before any DML, since in some destinations it commits the open transaction.
        for (TableWork table : tables) {
            inProgress = table;
            if (table.target != null) {
                for (String ddl : new TableDdl(warehouse.dialect())
                        .fit(table.layout, table.target.columns(), table.target.published())) {
                    session.execute(ddl);
                }
            }
        }
        inProgress = null;
        if (!control.claim(merge)) {
            return Optional.empty();
        }
        List<Merge.Result> results = new ArrayList<>();
        for (TableWork table : tables) {
            inProgress = table;
            results.add(apply(table));
        }
        inProgress = null;
        return Optional.of(results);
    }

    private Merge.Result apply(TableWork table) throws SQLException {
        MergeSql sql = new MergeSql(warehouse.dialect(), table.layout);
        if (table.target != null) {
            if (session.queryLong(sql.countLoadedRows()) < table.step.loadedRows()) {
                throw TableException.reload(table.layout.source(), "its load table in the destination has lost rows");
            }
            publish(sql, table.layout, table.target);
        }
        long upTo = merge.upTo().offset();
        long changedKeys = session.execute(sql.applyJournal(table.step.after(), upTo));
        session.execute(sql.pruneJournal(upTo));
        control.moveWatermark(table.step.generation(), upTo);
        return new Merge.Result(
                table.layout.source(), table.step.publish(), changedKeys, session.queryLong(sql.countLiveRows()));
    }

    private void publish(MergeSql sql, Layout layout, Target target) throws SQLException {
        String rows =
                session.queryLong(sql.countRepeatedLoadedKeys()) == 0 ? sql.loadedRows() : sql.loadedRowsOncePerKey();
        if (target.exists()) {
            if (!target.published().keyColumns().equals(layout.schema().keyColumns())) {
                session.execute(sql.removeRowsSharingAKey());
            }
            session.execute(sql.deleteVanishedRows());
            session.execute(sql.applyLoad(rows));
        } else {
            session.execute(sql.fillEmptyTable(rows));
        }
        control.setOwner(layout.target(), new ControlTables.Owner(layout.source(), layout.schema()));
    }

    /** A snapshot mends tables and columns that somebody has dropped. Anything else would only fail again. */
    private TableException diagnose(TableWork table, SQLException failure) throws SQLException {
        Layout layout = table.layout;
        boolean intact = has(layout.journal(), layout.schema().columns())
                && (table.step.publish()
                        ? has(layout.load(), layout.schema().columns())
                        : has(layout.target(), layout.targetColumns()));
        return intact
                ? TableException.fail(
                        layout.source(), "the destination refused its merge: " + warehouse.explain(failure))
                : TableException.reload(
                        layout.source(), "its table, journal or load table in the destination was dropped or altered");
    }

    private boolean has(TableId table, List<Column> columns) throws SQLException {
        Map<String, String> existing = warehouse.columns(session, table);
        return columns.stream().allMatch(column -> existing.containsKey(column.name()));
    }
}
