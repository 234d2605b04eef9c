package io.nificdc.connectors.sql.schema;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.ColumnSuffixes;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ColumnPolicies;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a destination table the columns of a snapshot, without knowing the DDL that led to them. Each step is safe to
 * repeat.
 */
public final class ColumnAligner {
    private final TableFormat format;
    private final TableId source;
    private final TableSchema wanted;
    private final TargetColumns columns;
    private final ColumnPolicies policies;

    public ColumnAligner(TableFormat format, TableMapping mapping, TargetColumns columns) {
        this.format = format;
        this.source = mapping.source();
        this.wanted = mapping.schema();
        this.columns = columns;
        this.policies = columns.policies();
    }

    /**
     * A column that the source no longer has, or whose values may not fit its new type, is kept as a dropped column.
     * Columns that users have added are left alone.
     */
    public void fit(TableSchema published) throws SQLException {
        columns.setAsideLeftovers();
        List<String> gone = published.names().stream()
                .filter(old -> named(wanted, old).isEmpty())
                .flatMap(old -> columns.find(old).stream())
                .toList();
        List<Column> added = wanted.columns().stream()
                .filter(column -> columns.find(column.name()).isEmpty())
                .toList();
        List<Column> replacements = new ArrayList<>();
        for (Column column : wanted.columns()) {
            boolean done =
                    added.contains(column) ? add(column, published, gone, added.size()) : keep(column, published);
            if (!done) {
                replacements.add(column);
            }
        }
        for (Column column : replacements) {
            columns.takeOver(ColumnSuffixes.temporaryName(column.name()), column.name());
        }
        for (String name : gone) {
            columns.setAside(name);
        }
        if (!wanted.hasKey() && columns.find(TableMapping.ROW_ID.name()).isEmpty()) {
            columns.add(TableMapping.ROW_ID.name(), TableMapping.ROW_ID.type());
        }
    }

    /**
     * Adds a column, and returns false if it still has its temporary name. A renamed column looks like a new one, so
     * the new column may need the policy of a column that is gone or that had its position.
     */
    private boolean add(Column column, TableSchema published, List<String> gone, int addedInAll) throws SQLException {
        List<String> namesake = columns.protectedNamesake(column.name());
        List<String> predecessors = !namesake.isEmpty()
                ? namesake
                : Stream.concat(gone.stream(), formerlyInPlaceOf(column, published).stream())
                        .distinct()
                        .toList();
        if (!policies.protectsAny(predecessors)
                && columns.find(ColumnSuffixes.temporaryName(column.name())).isEmpty()) {
            columns.add(column.name(), column.type());
            return true;
        }
        boolean certain = !namesake.isEmpty() || (predecessors.equals(gone) && gone.size() == 1 && addedInAll == 1);
        policies.transfer(predecessors, addUnderTemporaryName(column), column.name(), certain);
        return false;
    }

    /**
     * Adjusts an existing column, and returns false if a replacement has been added under the temporary name instead.
     */
    private boolean keep(Column column, TableSchema published) throws SQLException {
        String name = columns.find(column.name()).orElseThrow();
        if (adjust(name, named(published, name).orElse(null), column)) {
            return true;
        }
        policies.transfer(List.of(name), addUnderTemporaryName(column), column.name(), /* certain= */ true);
        return false;
    }

    /** Gives text and binary columns their greatest length, keeping their values. */
    public void widen() throws SQLException {
        for (Column column : wanted.columns()) {
            String name = columns.find(column.name()).orElse(null);
            if (name != null
                    && columns.get(name).isShorterThan(format.described(column.type()))
                    && !adjust(name, column, column)) {
                throw TableException.reload(
                        source,
                        "column " + column.name() + " is too short, and its masking policy would garble a copy of it");
            }
        }
    }

    /** Changes a column so that it keeps its values, and returns false if that cannot be done. */
    private boolean adjust(String name, @Nullable Column old, Column column) throws SQLException {
        boolean isShort = columns.get(name).isShorterThan(format.described(column.type()));
        if (isShort && column.type().equals(ColumnType.BINARY)) {
            return replaceByCopy(name, column);
        }
        boolean hasOldType = old != null
                && columns.hasType(name, old.type())
                && !format.declared(old.type()).equals(format.declared(column.type()));
        if (isShort || (old != null && hasOldType && format.widens(old.type(), column.type()))) {
            columns.retype(name, column.type());
        } else if (hasOldType || !columns.hasType(name, column.type())) {
            return false;
        }
        if (!name.equals(column.name())) {
            columns.rename(name, column.name());
        }
        return true;
    }

    /** A binary column cannot grow in place. */
    private boolean replaceByCopy(String name, Column column) throws SQLException {
        if (policies.mayMaskAny(List.of(name))) {
            return false;
        }
        String copy = addUnderTemporaryName(column);
        columns.copy(name, copy);
        columns.takeOver(copy, column.name());
        return true;
    }

    /** A column from an earlier attempt is reused, with whatever policy the user has given it since. */
    private String addUnderTemporaryName(Column column) throws SQLException {
        String name = ColumnSuffixes.temporaryName(column.name());
        if (columns.find(name).isEmpty() || !columns.hasType(name, column.type())) {
            columns.setAside(name);
            columns.add(name, column.type());
        }
        return name;
    }

    private Optional<String> formerlyInPlaceOf(Column column, TableSchema published) {
        return published.columns().stream()
                .skip(wanted.columns().indexOf(column))
                .findFirst()
                .filter(old -> old.type().equals(column.type()))
                .flatMap(old -> columns.find(old.name()));
    }

    private Optional<Column> named(TableSchema schema, String name) {
        return schema.columns().stream()
                .filter(column -> columns.isSame(column.name(), name))
                .findAny();
    }
}
