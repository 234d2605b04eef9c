package io.nificdc.connectors.postgresql.stream;

import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.source.Ddl;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredColumn;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An ALTER TABLE that rewrote no rows, derived from the columns' numbers before and after it.
 *
 * @param oldValues see {@link CatalogTable#oldValues}
 */
record ColumnChanges(DeclaredTable was, DeclaredTable next, Map<Integer, String> oldValues) implements Ddl.Alter {
    @Override
    public ColumnLineage lineage(List<String> columns) {
        Map<String, String> formerNames = new TreeMap<>();
        next.columns()
                .forEach(column ->
                        was.column(column.number()).ifPresent(old -> formerNames.put(column.name(), old.name())));
        return new ColumnLineage(next.schema().names(), formerNames);
    }

    @Override
    public Ddl.Altered applyTo(SourceTableSchema before) {
        Map<String, String> defaults = new TreeMap<>();
        Map<String, String> unknown = new TreeMap<>();
        for (DeclaredColumn column : next.columns()) {
            String oldValue = oldValues.get(column.number());
            if (was.column(column.number()).isPresent()) {
                continue;
            }
            if (column.expression() != 0) {
                unknown.put(column.name(), "is generated");
            } else if (oldValue != null) {
                column.mapping()
                        .form()
                        .asDefault(oldValue)
                        .ifPresentOrElse(
                                value -> defaults.put(column.name(), value),
                                () -> unknown.put(column.name(), "has a default that only a snapshot can copy"));
            }
        }
        return new Ddl.Altered(next.sourceSchema(), defaults, unknown);
    }
}
