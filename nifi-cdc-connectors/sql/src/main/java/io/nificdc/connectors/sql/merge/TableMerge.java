package io.nificdc.connectors.sql.merge;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.GenerationTable;
import io.nificdc.connectors.sql.control.OwnerTable;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.schema.Collations;
import io.nificdc.connectors.sql.schema.ColumnAligner;
import io.nificdc.connectors.sql.schema.TableAlterer;
import io.nificdc.connectors.sql.schema.TargetColumns;
import io.nificdc.connectors.sql.schema.TargetTable;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.LargeValueStrategy;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One table's part in a merge. */
final class TableMerge {
    /**
     * Summarises a range of the journal. {@code truncation} is the offset of its last TRUNCATE, or 0 if it has none.
     */
    private record Extent(long last, long truncation, Object[] range) {}

    private final Session session;
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final TableFormat format;
    private final ControlTables control;
    private final Merge.Step step;
    private final TableMapping mapping;
    private final MergeSql sql;
    private final RowMerge rows;

    private final KeptRows kept;

    /**
     * The table as it was before this merge's DDL. Null if a dropped table has no copy, or if the table was not
     * inspected.
     */
    private @Nullable TargetTable before;

    private boolean masked;
    /** The work that makes the load table the destination table. Null if a snapshot's rows are copied. */
    private Session.@Nullable Action renameLoadTable;

    /**
     * The only work left for the shared transaction if the rows were written ahead of it, and otherwise null. Changes
     * that the shared transaction adds to the journal are then not applied.
     */
    private Session.@Nullable Work<Merge.Result> finishWriteAhead;

    TableMerge(Session session, Warehouse warehouse, TableFormat format, Merge.Step step, TableMapping mapping) {
        this(
                session,
                warehouse,
                format,
                step,
                mapping,
                new KeptRows(session, warehouse.dialect(), new MergeSql(warehouse.dialect(), format, mapping), step));
    }

    private TableMerge(
            Session session,
            Warehouse warehouse,
            TableFormat format,
            Merge.Step step,
            TableMapping mapping,
            KeptRows kept) {
        this.session = session;
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
        this.format = format;
        this.control = new ControlTables(session, dialect);
        this.step = step;
        this.mapping = mapping;
        this.sql = new MergeSql(dialect, format, mapping);
        this.rows = mapping.schema().hasKey()
                ? new KeyedMerge(session, warehouse, mapping, sql)
                : new KeylessMerge(session, mapping, sql, kept);

        this.kept = kept;
    }

    TableMapping mapping() {
        return mapping;
    }

    Merge.Step step() {
        return step;
    }

    TableFormat format() {
        return format;
    }

    MergeSql sql() {
        return sql;
    }

    boolean renamesLoadTable() {
        return renameLoadTable != null;
    }

    KeptRows kept() {
        return kept;
    }

    boolean isWrittenAhead() {
        return finishWriteAhead != null;
    }

    boolean publishes() {
        return step.publishes();
    }

    boolean hasJournal() {
        return !(step.preparation() instanceof Merge.Preparation.Dropped);
    }

    /** Inspects the table, outside the transaction, and returns the work that gives it the generation's columns. */
    Session.Action planDdl() throws SQLException {
        return switch (step.preparation()) {
            case Merge.Preparation.None unused -> {
                TargetColumns columns = columns(warehouse.columns(session, mapping.target()));
                yield later -> {
                    warehouse.policies().requireUnmaskedJournal(session, mapping);
                    new ColumnAligner(format, mapping, columns).widen();
                };
            }
            case Merge.Preparation.Snapshot snapshot -> {
                TargetTable target = TargetTable.inspect(session, warehouse, mapping);
                before = target;
                renameLoadTable = target.exists()
                        ? null
                        : warehouse
                                .snapshots()
                                .planRename(session, sql, snapshot.rows())
                                .orElse(null);
                yield later -> prepareForSnapshot(snapshot, target);
            }
            case Merge.Preparation.Alteration unused -> {
                TargetTable target = TargetTable.inspect(session, warehouse, mapping);
                yield later -> {
                    warehouse.policies().requireUnmaskedJournal(session, mapping);
                    new TableAlterer(control, format, mapping, columns(target.columns())).alter(target.owner());
                };
            }
            case Merge.Preparation.Dropped unused -> {
                boolean ours = control.owners()
                        .owner(mapping.target())
                        .filter(owner -> owner.source().equals(mapping.source()))
                        .isPresent();
                before = ours ? TargetTable.inspect(session, warehouse, mapping) : null;
                yield later -> {};
            }
        };
    }

    private TargetColumns columns(Map<String, ExistingColumn> existing) {
        return new TargetColumns(session, warehouse, format, mapping, existing);
    }

    private void prepareForSnapshot(Merge.Preparation.Snapshot snapshot, TargetTable target) throws SQLException {
        if (session.queryLong(sql.countLoadedRows()) < snapshot.rows()) {
            throw TableException.reload(mapping.source(), "its load table in the destination has lost rows");
        }
        warehouse.policies().requireUnmaskedJournal(session, mapping);
        TargetColumns columns = columns(target.columns());
        // DDL may outlive a merge that fails, so the next attempt must find the table recorded as ours, with these
        // columns.
        if (target.exists()) {
            new ColumnAligner(format, mapping, columns).fit(target.owner().published());
            masked = columns.policies().mayMaskAny(mapping.schema().names());
            recordColumns(target.hasOtherKeyThan(mapping) ? mapping.schema().withoutKey() : mapping.schema());
        } else {
            recordColumns(mapping.schema());
            columns.createTable();
        }
        Collations.requireNone(session, warehouse, mapping, rows.compared());
    }

    /** See {@link LargeValueStrategy.Table#mergeCopies}. */
    Merge.Result mergeCopies(TableMapping copies, long upTo) throws SQLException {
        TableMerge onCopies = new TableMerge(session, warehouse, format, step, copies, kept);
        onCopies.before = before;
        onCopies.open();
        return onCopies.mergeRows(upTo);
    }

    /** See {@link LargeValueStrategy.Table#finishWith}. */
    void finishWith(Session.Work<Merge.Result> work) {
        finishWriteAhead = work;
    }

    /** Applies the journal up to an offset. Call this after {@link #open}. */
    Merge.Result apply(long upTo) throws SQLException {
        Merge.Result result = finishWriteAhead == null ? mergeRows(upTo) : finishWriteAhead.run(session);
        kept.store();
        if (step.publishes()) {
            recordColumns(mapping.schema());
        }
        return result;
    }

    /** Publishes the snapshot or fills in new columns' defaults, unless the rows were written ahead. */
    void open() throws SQLException {
        if (isWrittenAhead()) {
            return;
        }
        switch (step.preparation()) {
            case Merge.Preparation.None unused -> {}
            case Merge.Preparation.Snapshot snapshot -> {
                if (renameLoadTable != null) {
                    renameLoadTable.run(session);
                } else {
                    rows.publish(snapshot, requireNonNull(before), masked);
                }
                kept.forget();
            }
            case Merge.Preparation.Alteration unused -> fillDefaults();
            case Merge.Preparation.Dropped unused -> {}
        }
    }

    private Merge.Result mergeRows(long upTo) throws SQLException {
        if (hasJournal()) {
            return applyJournal(upTo);
        }
        return before != null && before.exists()
                ? result(session.execute(sql.deleteLiveRows()), 0, null)
                : new Merge.Result(mapping.source(), false, 0, 0);
    }

    boolean isTruncatedUpTo(long upTo) throws SQLException {
        return completeExtent(upTo).truncation != 0;
    }

    private void fillDefaults() throws SQLException {
        Map<String, String> defaults = mapping.defaults();
        List<Column> filled = mapping.schema().columns().stream()
                .filter(column -> defaults.containsKey(column.name()))
                .toList();
        if (!filled.isEmpty()) {
            session.execute(
                    sql.fill(filled, kept.timeOfRewrite()),
                    filled.stream().map(column -> defaults.get(column.name())).toArray());
        }
    }

    private Extent completeExtent(long upTo) throws SQLException {
        Extent extent = session.queryFirst(
                        ifComplete(sql.extent(step.after(), upTo, rows.rangeColumns())), TableMerge::extent)
                .orElseThrow(() -> new IncompleteJournalException(mapping.journal(dialect)));
        if (step.lastChange() > step.after() && step.lastChange() <= upTo && extent.last < step.lastChange()) {
            throw new IncompleteJournalException(mapping.journal(dialect));
        }
        return extent;
    }

    private Merge.Result applyJournal(long upTo) throws SQLException {
        Extent extent = completeExtent(upTo);
        long after = step.after();
        long changed = 0;
        if (extent.truncation != 0) {
            changed = rows.apply(sql.changes(after, extent.truncation), extent.range);
            if (kept.ignoresTruncations()) {
                kept.keep(sql.target(), List.of());
            } else {
                changed = session.execute(sql.deleteLiveRows());
            }
            after = extent.truncation;
        }
        changed += rows.apply(sql.changes(after, upTo), extent.range);
        ComparisonRequest.Finding finding = compare(upTo);
        return result(changed, rows.countLiveRows(sql.changes(step.after(), upTo), extent.range), finding);
    }

    /** Wraps a query so that it gives no row if the journal has fewer rows than it was sent. */
    private String ifComplete(String query) {
        return step.canCountRows()
                ? "SELECT * FROM (" + query + ") WHERE (SELECT count(*) FROM " + dialect.table(mapping.journal(dialect))
                        + " WHERE " + MergeSql.OFFSET + " > " + step.sent().after() + " AND " + MergeSql.OFFSET + " <= "
                        + step.lastChange() + ") >= " + step.sent().rows()
                : query;
    }

    /** Skips the comparison after a TRUNCATE, since every scanned row may then be stale. */
    private ComparisonRequest.@Nullable Finding compare(long upTo) throws SQLException {
        ComparisonRequest comparison = step.comparison();
        if (comparison == null
                || session.query(sql.extent(comparison.start(), upTo, List.of()), TableMerge::extent)
                                .getFirst()
                                .truncation
                        != 0) {
            return null;
        }
        if (comparison.truncated() != null && kept.ignoresTruncations()) {
            kept.keep(sql.target(), comparison.truncated());
        }
        ComparisonRequest.Finding finding =
                rows.compare(comparison, upTo, kept.condition("t.")).orElse(null);
        if (finding != null && !comparison.repairs() && mayBeCausedByMasks(finding)) {
            throw TableException.hold(
                    mapping.source(),
                    "a masking policy or a tag may hide its values from the connector, and they read as other than the source's");
        }
        return finding;
    }

    /** A masked value looks like a changed row, and a masked key like one missing and one extra row. */
    private boolean mayBeCausedByMasks(ComparisonRequest.Finding finding) throws SQLException {
        return finding.differences() > 0
                && finding.missing() == finding.extra()
                && warehouse
                        .policies()
                        .columnPolicies(session, format, mapping)
                        .mayMaskAny(mapping.schema().names());
    }

    private static Extent extent(ResultSet row) throws SQLException {
        long last = row.getLong(1);
        long truncation = row.getLong(2);
        Object[] ends = new Object[row.getMetaData().getColumnCount() - 2];
        for (int i = 0; i < ends.length; i++) {
            ends[i] = row.getString(i + 3);
        }
        return new Extent(last, truncation, ends);
    }

    /** Hard deletes are applied as soft deletes, whose rows are removed here before the commit. */
    private Merge.Result result(long changed, long live, ComparisonRequest.@Nullable Finding finding)
            throws SQLException {
        if (step.deletes().strategy() == DeleteRule.Strategy.HARD) {
            session.execute(sql.removeDeletedRows());
        }
        return new Merge.Result(mapping.source(), step.publishes(), changed, live, finding);
    }

    private void recordColumns(TableSchema columns) throws SQLException {
        control.owners()
                .setOwner(
                        mapping,
                        new OwnerTable.Owner(
                                mapping.source(), columns, mapping.generation().number()));
    }

    void prune(long upTo) throws SQLException {
        session.execute(
                sql.pruneJournal(control.generations().storedWatermark(), upTo, step.kept()),
                GenerationTable.key(mapping.generation()));
    }

    /**
     * Decides what a failure means for the table. A new snapshot fixes tables and columns that somebody has dropped,
     * and an alteration that was refused. After any other failure a snapshot would only fail again.
     */
    TableException diagnose(SQLException failure) throws SQLException {
        if (failure instanceof IncompleteJournalException) {
            return TableException.reload(mapping.source(), "its journal in the destination has lost changes");
        }
        String reason = "the destination refused its merge: " + warehouse.explain(failure);
        if (!hasJournal() || step.preparation() instanceof Merge.Preparation.Alteration) {
            return TableException.reload(mapping.source(), reason);
        }
        boolean intact = has(mapping.journal(dialect), mapping.schema().columns())
                && (step.publishes()
                        ? has(mapping.load(dialect), mapping.schema().columns())
                        : has(mapping.target(), mapping.targetColumns()));
        if (!intact) {
            return TableException.reload(
                    mapping.source(), "its table, journal or load table in the destination was dropped or altered");
        }
        return Set.of(Warehouse.Fault.DENIED, Warehouse.Fault.TIMEOUT_OR_INTERNAL)
                        .contains(warehouse.classify(failure))
                ? TableException.hold(mapping.source(), reason)
                : TableException.fail(mapping.source(), reason);
    }

    private boolean has(TableId table, List<Column> columns) throws SQLException {
        Set<String> existing = warehouse.columns(session, table).keySet();
        return columns.stream().allMatch(column -> existing.contains(column.name()));
    }
}
