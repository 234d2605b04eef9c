package io.nificdc.connectors.sql.merge;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.MergeTooLargeException;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.LargeValueStrategy;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Runs one merge: first its DDL, then its compare-and-set, then every table's rows and watermarks, and the commit. */
final class MergeTransaction {
    /** What earlier merges have found out, for the merges that follow. */
    static final class History {
        /** The generations that have been merged since the start, whose tables need not be inspected again. */
        private final Map<Generation, TableMapping> inspected = new ConcurrentHashMap<>();

        private final AtomicInteger incompleteInARow = new AtomicInteger();

        void forget(Generation generation) {
            inspected.remove(generation);
        }
    }

    private static final int TRIES_WHILE_INCOMPLETE = 3;

    private final Session session;
    private final Warehouse warehouse;
    private final ControlTables control;
    private final NameMapping naming;
    private final Merge merge;
    private final History history;
    private final List<TableMerge> tables = new ArrayList<>();
    private final Map<TableMerge, Session.Action> ddl = new LinkedHashMap<>();
    private final CascadeMerge cascades;
    private final LargeValueStrategy.WriteAhead writeAhead;
    private @Nullable TableMerge inProgress;

    /** Whether the table in progress is the only one whose changes take up memory. */
    private boolean isAlone;

    MergeTransaction(
            Session session,
            Warehouse warehouse,
            NameMapping naming,
            Merge merge,
            History history,
            LargeValueStrategy largeValues) {
        this.naming = naming;
        this.session = session;
        this.warehouse = warehouse;
        this.control = new ControlTables(session, warehouse.dialect());
        this.merge = merge;
        this.history = history;
        this.cascades = new CascadeMerge(session, warehouse, merge);
        this.writeAhead = largeValues.newWriteAhead(session, new MergeView());
    }

    Optional<List<Merge.Result>> run() throws SQLException {
        Optional<List<Merge.Result>> results = Optional.empty();
        try {
            results = attempt();
            return results;
        } finally {
            writeAhead.end(results.isPresent());
        }
    }

    private Optional<List<Merge.Result>> attempt() throws SQLException {
        try {
            plan();
            // This check follows the inspection of the tables, so that a stale node never alters them back to its own
            // columns.
            if (!ddl.isEmpty() && !control.installation().isCurrent(merge)) {
                return Optional.empty();
            }
            Optional<List<Merge.Result>> results = session.inTransaction(unused -> apply());
            if (results.isPresent() && !control.installation().showsCommitted(merge)) {
                throw new SQLTransientException("a merge stalled, and was rolled back");
            }
            history.incompleteInARow.set(0);
            results.ifPresent(done -> withJournals()
                    .forEach(table -> history.inspected.put(table.mapping().generation(), table.mapping())));
            return results;
        } catch (SQLException e) {
            if (mayBeTooLarge(e)) {
                // The cascades may be what is too large, and a comparison can replace any number of them. So no table
                // is blamed until the merge has been tried without them.
                throw cascades.giveUp()
                        ? new MergeTooLargeException(warehouse.uri() + ": " + warehouse.explain(e), null, e)
                        : tooLarge(e);
            }
            if (inProgress == null || isTransient(e)) {
                throw e;
            }
            history.incompleteInARow.set(0);
            // DDL comes before the compare-and-set, so it may have collided with the merge that won.
            if (!control.installation().isCurrent(merge)) {
                return Optional.empty();
            }
            throw diagnose(inProgress, e);
        }
    }

    private void plan() throws SQLException {
        TableFormat format = warehouse.format(session);
        for (Merge.Step step : merge.steps()) {
            TableMapping inspected = step.preparation() instanceof Merge.Preparation.None
                    ? history.inspected.get(step.generation())
                    : null;
            TableMerge table =
                    new TableMerge(session, warehouse, format, step, inspected == null ? mapping(step) : inspected);
            tables.add(table);
            if (inspected == null) {
                inProgress = table;
                ddl.put(table, table.planDdl());
                inProgress = null;
            }
        }
    }

    private TableMapping mapping(Merge.Step step) throws SQLException {
        return step.preparation() instanceof Merge.Preparation.Dropped
                ? naming.mappingWithoutColumns(step.generation())
                : control.generations().requireMapping(step.generation());
    }

    private List<TableMerge> withJournals() {
        return tables.stream().filter(TableMerge::hasJournal).toList();
    }

    /**
     * A snapshot that times out does not count, since no smaller merge would publish it. Its table is held instead.
     */
    private boolean mayBeTooLarge(SQLException failure) {
        Warehouse.Fault fault = warehouse.classify(failure);
        return fault == Warehouse.Fault.OUT_OF_MEMORY
                || (fault == Warehouse.Fault.TIMEOUT_OR_INTERNAL && (inProgress == null || !inProgress.publishes()));
    }

    private boolean isTransient(SQLException failure) {
        return failure instanceof IncompleteJournalException
                ? history.incompleteInARow.incrementAndGet() < TRIES_WHILE_INCOMPLETE
                : warehouse.classify(failure) == Warehouse.Fault.TRANSIENT;
    }

    private MergeTooLargeException tooLarge(SQLException failure) throws SQLException {
        String message = warehouse.uri() + ": " + warehouse.explain(failure);
        TableMerge suspect = warehouse.classify(failure) == Warehouse.Fault.OUT_OF_MEMORY && !isAlone
                ? needsMostMemory()
                : inProgress;
        return new MergeTooLargeException(message, suspect == null ? null : diagnose(suspect, failure), failure);
    }

    /**
     * The table that hits the memory limit need not be the one that has used up the memory, so each table is merged
     * alone and rolled back.
     */
    private @Nullable TableMerge needsMostMemory() throws SQLException {
        if (tables.size() == 1) {
            return tables.getFirst();
        }
        TableMerge heaviest = null;
        long most = Long.MIN_VALUE;
        for (TableMerge table : tables) {
            long needed = memoryNeededBy(table);
            if (needed > most) {
                most = needed;
                heaviest = table;
            }
        }
        return heaviest;
    }

    private long memoryNeededBy(TableMerge table) throws SQLException {
        try {
            Session.Action fit = table.planDdl();
            long before = warehouse.transactions().uncommittedBytes(session);
            session.execute("BEGIN");
            try {
                fit.run(session);
                table.open();
                table.apply(merge.upTo().offset());
                return warehouse.transactions().uncommittedBytes(session) - before;
            } finally {
                session.execute("ROLLBACK");
            }
        } catch (SQLException e) {
            return warehouse.classify(e) == Warehouse.Fault.OUT_OF_MEMORY ? Long.MAX_VALUE : 0;
        }
    }

    /** A destination that refuses a table's merge may also refuse the queries that look for the cause. */
    private TableException diagnose(TableMerge table, SQLException failure) {
        try {
            return table.diagnose(failure);
        } catch (SQLException alsoRefused) {
            return TableException.hold(
                    table.mapping().source(), "the destination refused its merge: " + warehouse.explain(failure));
        }
    }

    private Optional<List<Merge.Result>> apply() throws SQLException {
        for (Map.Entry<TableMerge, Session.Action> work : ddl.entrySet()) {
            inProgress = work.getKey();
            work.getValue().run(session);
        }
        inProgress = null;
        if (!ddl.isEmpty()) {
            warehouse.transactions().resumeAfterDdl(session);
        }
        writeAhead.run();
        inProgress = null;
        if (!control.installation().claim(merge)) {
            return Optional.empty();
        }
        for (TableMerge table : tables) {
            inProgress = table;
            table.open();
            cascades.add(table);
        }
        inProgress = null;
        cascades.derive();
        List<Merge.Result> results = new ArrayList<>();
        for (TableMerge table : tables) {
            inProgress = table;
            results.add(table.apply(merge.upTo().offset()));
            cascades.checkRepair(table, results.getLast());
        }
        inProgress = null;
        moveWatermarks();
        for (TableMerge table : withJournals()) {
            inProgress = table;
            table.prune(merge.upTo().offset());
        }
        inProgress = null;
        return Optional.of(results);
    }

    private void moveWatermarks() throws SQLException {
        List<Generation> merged = withJournals().stream()
                .map(table -> table.mapping().generation())
                .toList();
        try {
            if (!merged.isEmpty()) {
                control.generations().moveWatermarks(merge, merged);
            }
        } catch (SQLTransientException e) {
            // Some statements may have been committed one by one, and a cascade cannot be derived twice.
            cascades.giveUp();
            throw e;
        }
    }

    /** This merge as a {@link LargeValueStrategy} sees it. */
    private final class MergeView implements LargeValueStrategy.OpenMerge {
        @Override
        public long upTo() {
            return merge.upTo().offset();
        }

        @Override
        public List<LargeValueStrategy.Table> tables() {
            return withJournals().stream()
                    .<LargeValueStrategy.Table>map(TableView::new)
                    .toList();
        }

        @Override
        public boolean isCurrent() throws SQLException {
            return control.installation().isCurrent(merge);
        }
    }

    private final class TableView implements LargeValueStrategy.Table {
        private final TableMerge table;

        TableView(TableMerge table) {
            this.table = table;
        }

        @Override
        public Merge.Step step() {
            return table.step();
        }

        @Override
        public MergeSql sql() {
            return table.sql();
        }

        @Override
        public boolean renamesLoadTable() {
            return table.renamesLoadTable();
        }

        @Override
        public void markInProgress(boolean alone) {
            inProgress = table;
            isAlone = alone;
        }

        @Override
        public Merge.Result mergeCopies(TableMapping copies) throws SQLException {
            return table.mergeCopies(copies, merge.upTo().offset());
        }

        @Override
        public void finishWith(Session.Work<Merge.Result> work) {
            table.finishWith(work);
            isAlone = false;
        }
    }
}
