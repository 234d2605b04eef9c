package io.nificdc.connectors.sql;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.MergeTooLargeException;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One merge: its DDL, then its compare-and-set, then every table's rows. */
final class MergeTransaction {
    /** What one merge leaves for the next. */
    static final class Memory {
        /** The generations that have been merged since the start, and so need no second look. */
        private final Map<Generation, TableMapping> fitted = new ConcurrentHashMap<>();

        private final AtomicInteger incompleteInARow = new AtomicInteger();

        final PendingRows pendingRows = new PendingRows();

        void forget(Generation generation) {
            fitted.remove(generation);
        }
    }

    private static final int TRIES_IN_DOUBT = 3;

    private final Session session;
    private final Warehouse warehouse;
    private final ControlTables control;
    private final NameMapping naming;
    private final Merge merge;
    private final Memory memory;
    private final List<TableMerge> tables = new ArrayList<>();
    private final Map<TableMerge, Session.Action> ddl = new LinkedHashMap<>();
    private final CascadeMerge cascades;
    private @Nullable TableMerge inProgress;

    /** Whether the table in progress has the memory to itself. */
    private boolean isAlone;

    /** The tables to which slices may have been written. */
    private List<TableMapping> slicedTables = List.of();

    MergeTransaction(Session session, Warehouse warehouse, NameMapping naming, Merge merge, Memory memory) {
        this.naming = naming;
        this.session = session;
        this.warehouse = warehouse;
        this.control = new ControlTables(session, warehouse.dialect());
        this.merge = merge;
        this.memory = memory;
        this.cascades = new CascadeMerge(session, warehouse, merge);
    }

    Optional<List<Merge.Result>> run() throws SQLException {
        Optional<List<Merge.Result>> results = Optional.empty();
        try {
            results = attempt();
            return results;
        } finally {
            if (!slicedTables.isEmpty()) {
                memory.pendingRows.end(session, warehouse, results.isPresent() ? List.of() : slicedTables);
            }
        }
    }

    private Optional<List<Merge.Result>> attempt() throws SQLException {
        try {
            plan();
            // Asked after the tables were looked at, so that a stale node never fits them back to its own columns.
            if (!ddl.isEmpty() && !control.isCurrent(merge)) {
                return Optional.empty();
            }
            Optional<List<Merge.Result>> results = session.inTransaction(unused -> apply());
            if (results.isPresent() && !control.shows(merge)) {
                throw new SQLTransientException("a merge stalled, and was rolled back");
            }
            memory.incompleteInARow.set(0);
            results.ifPresent(done -> withJournals()
                    .forEach(table -> memory.fitted.put(table.mapping().generation(), table.mapping())));
            return results;
        } catch (SQLException e) {
            if (mayBeTooLarge(e)) {
                // Cascades may be what is too large, and a comparison has room for any. So no table is a suspect yet.
                throw cascades.giveUp()
                        ? new MergeTooLargeException(warehouse.uri() + ": " + warehouse.explain(e), null, e)
                        : strained(e);
            }
            if (inProgress == null || mayPass(e)) {
                throw e;
            }
            memory.incompleteInARow.set(0);
            // DDL comes before the compare-and-set, so it may have collided with the merge that won.
            if (!control.isCurrent(merge)) {
                return Optional.empty();
            }
            throw diagnose(inProgress, e);
        }
    }

    private void plan() throws SQLException {
        TableFormat format = warehouse.format(session);
        for (Merge.Step step : merge.steps()) {
            TableMapping fitted =
                    step.opening() instanceof Merge.Opening.None ? memory.fitted.get(step.generation()) : null;
            TableMerge table =
                    new TableMerge(session, warehouse, format, step, fitted == null ? mapping(step) : fitted);
            tables.add(table);
            if (fitted == null) {
                inProgress = table;
                ddl.put(table, table.planDdl());
                inProgress = null;
            }
        }
    }

    private TableMapping mapping(Merge.Step step) throws SQLException {
        return step.opening() instanceof Merge.Opening.Dropped
                ? naming.mappingWithoutColumns(step.generation())
                : control.requireMapping(step.generation());
    }

    private List<TableMerge> withJournals() {
        return tables.stream().filter(TableMerge::hasJournal).toList();
    }

    /** A snapshot that times out is held instead, as no smaller merge would publish it. */
    private boolean mayBeTooLarge(SQLException failure) {
        Warehouse.Fault fault = warehouse.classify(failure);
        return fault == Warehouse.Fault.OUT_OF_MEMORY
                || (fault == Warehouse.Fault.TIMEOUT_OR_INTERNAL && (inProgress == null || !inProgress.publishes()));
    }

    private boolean mayPass(SQLException failure) {
        return failure instanceof JournalChecks.Incomplete
                ? memory.incompleteInARow.incrementAndGet() < TRIES_IN_DOUBT
                : warehouse.classify(failure) == Warehouse.Fault.TRANSIENT;
    }

    private MergeTooLargeException strained(SQLException failure) throws SQLException {
        String message = warehouse.uri() + ": " + warehouse.explain(failure);
        TableMerge suspect = warehouse.classify(failure) == Warehouse.Fault.OUT_OF_MEMORY && !isAlone
                ? needsMostMemory()
                : inProgress;
        return new MergeTooLargeException(message, suspect == null ? null : diagnose(suspect, failure), failure);
    }

    /** The table that meets the limit need not be the one that has used up the memory, so each is tried alone and rolled back. */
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
            long before = warehouse.uncommittedBytes(session);
            session.execute("BEGIN");
            try {
                fit.run(session);
                table.open();
                table.apply(merge.upTo().offset());
                return warehouse.uncommittedBytes(session) - before;
            } finally {
                session.execute("ROLLBACK");
            }
        } catch (SQLException e) {
            return warehouse.classify(e) == Warehouse.Fault.OUT_OF_MEMORY ? Long.MAX_VALUE : 0;
        }
    }

    /** A destination that refuses a table may refuse the questions about it too. */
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
        if (!ddl.isEmpty() && warehouse.dialect().has(Dialect.Trait.DDL_COMMITS)) {
            session.execute("COMMIT");
            session.execute("BEGIN");
        }
        writeSlices();
        if (!control.claim(merge)) {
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
                control.moveWatermarks(merge, merged);
            }
        } catch (SQLTransientException e) {
            // Some statements may have been committed one by one, and a cascade cannot be derived twice.
            cascades.giveUp();
            throw e;
        }
    }

    /** Slices are committed one by one, so the DDL before them is committed too. */
    private void writeSlices() throws SQLException {
        Map<TableMerge, Session.Action> sliced = planSlices();
        if (!sliced.isEmpty() && control.isCurrent(merge)) {
            session.execute("COMMIT");
            memory.pendingRows.begin();
            slicedTables = sliced.keySet().stream().map(TableMerge::mapping).toList();
            isAlone = true;
            for (Map.Entry<TableMerge, Session.Action> work : sliced.entrySet()) {
                inProgress = work.getKey();
                work.getValue().run(session);
            }
            isAlone = false;
            session.execute("BEGIN");
        }
        inProgress = null;
    }

    /** The tables share the transaction, and so one slice. Those with the fewest large values get it, and the rest are sliced. */
    private Map<TableMerge, Session.Action> planSlices() throws SQLException {
        Map<TableMerge, MergeSize> sizes = new LinkedHashMap<>();
        for (TableMerge table : tables) {
            inProgress = table;
            table.measure(merge.upTo().offset()).ifPresent(size -> sizes.put(table, size));
        }
        List<TableMerge> smallestFirst = sizes.keySet().stream()
                .sorted(Comparator.comparingLong(table -> requireNonNull(sizes.get(table)).bytes))
                .toList();
        Map<TableMerge, Session.Action> sliced = new LinkedHashMap<>();
        long total = 0;
        for (TableMerge table : smallestFirst) {
            inProgress = table;
            MergeSize size = requireNonNull(sizes.get(table));
            total += size.bytes;
            if (total > size.slicing.bytes()
                    && SlicedMerge.isPossible(session, table.mapping().target())) {
                sliced.put(table, table.planSlices(size, merge.upTo().offset()));
            }
        }
        return sliced;
    }
}
