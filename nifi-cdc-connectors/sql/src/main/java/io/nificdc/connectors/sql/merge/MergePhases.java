package io.nificdc.connectors.sql.merge;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.OwnerTable;
import io.nificdc.connectors.sql.control.TableRegistry;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Takes tables through each phase of a merge together. Their queries can then share statements, and their other
 * statements can overlap.
 */
record MergePhases(ControlTables control, TableRegistry registry, TableRunner runner) {
    /** Reads the tables' columns and owners. No transaction may be open. */
    void inspect(List<TableMerge> tables) throws SQLException {
        runner.together(tables, table -> table.ddl().describe());
        List<TableMerge> changing =
                where(tables, table -> !(table.step().preparation() instanceof Merge.Preparation.None));
        List<TableId> targets =
                changing.stream().map(table -> table.mapping().target()).toList();
        Map<TableId, OwnerTable.Owner> owners = control.owners().owners(targets);
        Map<TableId, String> otherConnectors = registry.otherOwners(targets);
        runner.inTurn(changing, table -> {
            TableId target = table.mapping().target();
            if (otherConnectors.containsKey(target)) {
                throw registry.refusal(table.mapping(), requireNonNull(otherConnectors.get(target)));
            }
            table.ddl().inspect(owners.get(target));
        });
    }

    /** Gives the inspected tables the columns of their generations. */
    void runDdl(List<TableMerge> tables) throws SQLException {
        runner.together(tables, table -> table.ddl().checkStagingTables());
        // An alteration may copy a column's values, and DDL beside that statement could end its transaction.
        runner.inTurn(tables, table -> table.ddl().alter());
        List<TableMerge> publishing = where(tables, TableMerge::publishes);
        control.owners()
                .setColumns(publishing.stream()
                        .map(table -> table.ddl().ownershipBeforePublishing())
                        .toList());
        runner.together(publishing, table -> table.ddl().create(table.comparedColumns()));
    }

    /** Publishes snapshots, and fills in new columns' defaults. */
    void open(List<TableMerge> tables) throws SQLException {
        runner.together(where(tables, table -> !table.isWrittenAhead()), TableMerge::open);
    }

    /** Applies the journals, after {@link #open}. */
    void mergeRows(List<TableMerge> tables) throws SQLException {
        List<TableMerge> withChanges = where(tables, table -> table.hasJournal() && !table.isWrittenAhead());
        runner.query(withChanges, TableMerge::extentQuery);
        runner.together(withChanges, TableMerge::applyJournal);
        runner.query(withChanges, TableMerge::countQuery);
        runner.together(tables, TableMerge::finishRows);
    }

    /** Writes to the control tables what the merge has done to the tables. */
    void record(List<TableMerge> tables) throws SQLException {
        runner.inTurn(tables, table -> table.kept().store());
        control.owners()
                .setColumns(where(tables, TableMerge::publishes).stream()
                        .map(table -> OwnerTable.Ownership.of(
                                table.mapping(), table.mapping().schema()))
                        .toList());
    }

    private static List<TableMerge> where(List<TableMerge> tables, Predicate<TableMerge> condition) {
        return tables.stream().filter(condition).toList();
    }
}
