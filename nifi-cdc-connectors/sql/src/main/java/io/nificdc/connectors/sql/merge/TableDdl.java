package io.nificdc.connectors.sql.merge;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.OwnerTable;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.schema.Collations;
import io.nificdc.connectors.sql.schema.ColumnAligner;
import io.nificdc.connectors.sql.schema.TableAlterer;
import io.nificdc.connectors.sql.schema.TargetColumns;
import io.nificdc.connectors.sql.schema.TargetTable;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checks and the DDL that give one table the columns of its generation, before its rows are merged. */
final class TableDdl {
    private final Session session;
    private final Warehouse warehouse;
    private final TableFormat format;
    private final ControlTables control;
    private final Merge.Preparation preparation;
    private final MergeSql sql;
    private final TableMapping mapping;
    private Map<String, ExistingColumn> existing = Map.of();

    /** The table as it was before this merge's DDL. Null if a dropped table has no copy, or if no owner was looked up. */
    private @Nullable TargetTable before;

    private boolean masked;

    /** The work that makes the load table the destination table. Null if a snapshot's rows are copied. */
    private Session.@Nullable Action renameLoadTable;

    TableDdl(Session session, Warehouse warehouse, TableFormat format, Merge.Preparation preparation, MergeSql sql) {
        this.session = session;
        this.warehouse = warehouse;
        this.format = format;
        this.control = new ControlTables(session, warehouse.dialect());
        this.preparation = preparation;
        this.sql = sql;
        this.mapping = sql.mapping();
    }

    Optional<TargetTable> before() {
        return Optional.ofNullable(before);
    }

    /** Returns whether a policy may hide the table's values from the connector. */
    boolean isMasked() {
        return masked;
    }

    Optional<Session.Action> renameLoadTable() {
        return Optional.ofNullable(renameLoadTable);
    }

    /** Reads the table's columns. No transaction may be open. */
    void describe() throws SQLException {
        existing = warehouse.columns(session, mapping.target());
    }

    /** Checks that the table is ours to change. Call this after {@link #describe}, with the owner as it was read since. */
    void inspect(OwnerTable.@Nullable Owner owner) throws SQLException {
        if (preparation instanceof Merge.Preparation.Dropped
                && (owner == null || !owner.source().equals(mapping.source()))) {
            return;
        }
        before = TargetTable.of(control, mapping, existing, owner);
        if (preparation instanceof Merge.Preparation.Snapshot snapshot && !before.exists()) {
            renameLoadTable = warehouse
                    .snapshots()
                    .planRename(session, sql, snapshot.rows())
                    .orElse(null);
        }
    }

    void checkStagingTables() throws SQLException {
        if (preparation instanceof Merge.Preparation.Snapshot snapshot
                && session.queryLong(sql.countLoadedRows()) < snapshot.rows()) {
            throw TableException.reload(mapping.source(), "its load table in the destination has lost rows");
        }
        if (!(preparation instanceof Merge.Preparation.Dropped)) {
            warehouse.policies().requireUnmaskedJournal(session, mapping);
        }
    }

    /** Changes the columns of a table that exists. */
    void alter() throws SQLException {
        TargetColumns columns = columns();
        switch (preparation) {
            case Merge.Preparation.None unused -> new ColumnAligner(format, mapping, columns).widen();
            case Merge.Preparation.Snapshot unused -> {
                if (requireNonNull(before).exists()) {
                    new ColumnAligner(format, mapping, columns)
                            .fit(before.owner().published());
                    masked = columns.policies().mayMaskAny(mapping.schema().names());
                }
            }
            case Merge.Preparation.Alteration unused ->
                new TableAlterer(control, format, mapping, columns)
                        .alter(requireNonNull(before).owner());
            case Merge.Preparation.Dropped unused -> {}
        }
    }

    /**
     * Returns what to record of a table that is about to be published. DDL may outlive a merge that fails, so the next
     * attempt must find the table recorded as ours, with these columns.
     */
    OwnerTable.Ownership ownershipBeforePublishing() {
        boolean hasOtherKey = requireNonNull(before).exists() && before.hasOtherKeyThan(mapping);
        return OwnerTable.Ownership.of(mapping, hasOtherKey ? mapping.schema().withoutKey() : mapping.schema());
    }

    /** Creates a table that is about to be published unless it exists, and checks the columns that rows are matched by. */
    void create(List<Column> compared) throws SQLException {
        if (!requireNonNull(before).exists()) {
            columns().createTable();
        }
        Collations.requireNone(session, warehouse, mapping, compared);
    }

    private TargetColumns columns() {
        return new TargetColumns(session, warehouse, format, mapping, existing);
    }
}
