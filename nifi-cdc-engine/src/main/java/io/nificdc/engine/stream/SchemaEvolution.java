package io.nificdc.engine.stream;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Ddl;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides whether the destination can keep a table's rows when its spec changes, and how the old columns map to the
 * new ones.
 *
 * @param next the spec that a new snapshot would use
 */
record SchemaEvolution(
        TableId table, ReplicationSpec old, ReplicationSpec next, ColumnLineage lineage, Ddl.Altered altered) {
    /** Throws {@link TableException} if the change needs a snapshot. */
    void requirePossible() {
        if (!next.columnSelection()
                .outermostFields()
                .equals(old.columnSelection().outermostFields())) {
            throw TableException.reload(table, "its field filter has changed");
        }
        if (!next.schema().keyNames().stream()
                .map(name -> lineage.formerNames().getOrDefault(name, ""))
                .collect(toSet())
                .equals(Set.copyOf(old.schema().keyNames()))) {
            throw TableException.reload(table, "its key has changed");
        }
        for (Column column : next.schema().columns()) {
            String why = altered.unknown().get(column.name());
            if (why != null) {
                throw TableException.reload(table, "column " + column.name() + " " + why);
            }
            if (altered.reprinted().contains(column.name()) && column.type().equals(ColumnType.TEXT)) {
                throw TableException.reload(
                        table, "column " + column.name() + " is copied as text, which has changed with its type");
            }
            String former = lineage.formerNames().get(column.name());
            if (former != null) {
                requireValuesCarryOver(former, column);
            }
        }
    }

    private void requireValuesCarryOver(String former, Column column) {
        ColumnType type = old.schema()
                .column(former)
                .orElseThrow(() -> TableException.reload(table, "column " + column.name() + " is no longer excluded"))
                .type();
        if (!type.fitsInto(column.type())) {
            throw TableException.reload(
                    table, "column " + column.name() + " has changed from " + type + " to " + column.type());
        }
    }

    boolean changesAnything() {
        return !next.schema().equals(old.schema())
                || !next.source().equals(old.source())
                || !lineage.equals(ColumnLineage.unchanged(lineage.names()));
    }

    /** Returns the next spec, with the former name or the default from which each column gets its values. */
    ReplicationSpec nextSpec() {
        return new ReplicationSpec(
                next.schema(),
                next.source(),
                next.columnSelection(),
                new ReplicationSpec.Inheritance(ofCopied(lineage.formerNames()), ofCopied(altered.defaults())));
    }

    private Map<String, String> ofCopied(Map<String, String> byColumn) {
        Map<String, String> copied = new TreeMap<>(byColumn);
        copied.keySet().retainAll(next.schema().names());
        return copied;
    }
}
