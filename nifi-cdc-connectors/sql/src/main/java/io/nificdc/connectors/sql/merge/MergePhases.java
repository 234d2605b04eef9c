package io.nificdc.connectors.sql.merge;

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
    /** Reads the tables' columns. No transaction may be open. */
    void describe(List<TableMerge> tables) throws SQLException {
        runner.together(tables, table -> table.ddl().describe());
    }

    /** Checks that the described tables are this connector's to write. No transaction may be open. */
    void checkOwners(List<TableMerge> tables) throws SQLException {
        Map<TableId, String> otherConnectors = registry.otherOwners(targets(tables));
        for (TableMerge table : tables) {
            String other = otherConnectors.get(table.mapping().target());
            if (other != null) {
                throw registry.refusal(table.mapping(), other);
            }
        }
        List<TableMerge> changing =
                where(tables, table -> !(table.step().preparation() instanceof Merge.Preparation.None));
        Map<TableId, OwnerTable.Owner> owners = control.owners().owners(targets(changing));
        runner.inTurn(
                changing,
                table -> table.ddl().inspect(owners.get(table.mapping().target())));
    }

    private static List<TableId> targets(List<TableMerge> tables) {
        return tables.stream().map(table -> table.mapping().target()).toList();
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
