package io.nificdc.connectors.sql.schema;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.OwnerTable;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.ColumnSuffixes;
import io.nificdc.connectors.sql.mapping.TableMapping;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * Applies the source's DDL to a destination table. Columns that move first get temporary names that are unique to this
 * generation. Then the control table records the alteration, and then the columns get their final names. A repeated
 * attempt can therefore tell how far the last one came, even if two columns swap their names.
 */
public final class TableAlterer {
    private final ControlTables control;
    private final TableFormat format;
    private final TableMapping mapping;
    private final TargetColumns columns;

    public TableAlterer(ControlTables control, TableFormat format, TableMapping mapping, TargetColumns columns) {
        this.control = control;
        this.format = format;
        this.mapping = mapping;
        this.columns = columns;
    }

    public void alter(OwnerTable.Owner owner) throws SQLException {
        if (owner.generation() < mapping.generation().number()) {
            clearNames(owner.published());
            if (!control.owners().recordAlteration(mapping)) {
                throw TableException.reload(mapping.source(), "two nodes altered its destination table at once");
            }
        }
        for (Column column : mapping.schema().columns()) {
            if (columns.find(temporaryName(column)).isPresent()) {
                columns.takeOver(temporaryName(column), column.name());
            }
        }
    }

    private void clearNames(TableSchema old) throws SQLException {
        Map<String, String> formerNames = mapping.formerNames();
        for (String name : old.names()) {
            if (!formerNames.containsValue(name)) {
                columns.setAside(name);
            }
        }
        for (Column column : mapping.schema().columns()) {
            String former = formerNames.get(column.name());
            if (former == null) {
                add(column);
            } else if (columns.find(former).isPresent()) {
                carryOver(old.column(former).orElseThrow(this::changedExternally), column);
            } else if (columns.find(temporaryName(column)).isEmpty()) {
                throw changedExternally();
            }
        }
    }

    private void add(Column column) throws SQLException {
        addUnderTemporaryName(column);
        columns.policies()
                .transfer(
                        columns.protectedNamesake(column.name()),
                        temporaryName(column),
                        column.name(),
                        /* certain= */ true);
    }

    private void carryOver(Column old, Column column) throws SQLException {
        if (!format.declared(old.type()).equals(format.declared(column.type()))) {
            if (!format.widens(old.type(), column.type())) {
                replaceByCopy(old, column);
                return;
            }
            if (!columns.hasType(old.name(), column.type())) {
                columns.retype(old.name(), column.type());
            }
        }
        if (!old.name().equals(column.name())) {
            columns.rename(old.name(), temporaryName(column));
        }
    }

    private void replaceByCopy(Column old, Column column) throws SQLException {
        if (columns.policies().mayMaskAny(List.of(old.name()))) {
            throw TableException.reload(
                    mapping.source(),
                    "column " + column.name() + " has a new type, and its masking policy would garble a copy of it");
        }
        addUnderTemporaryName(column);
        columns.copy(old.name(), temporaryName(column));
        columns.setAside(old.name());
    }

    private void addUnderTemporaryName(Column column) throws SQLException {
        if (columns.find(temporaryName(column)).isEmpty()) {
            columns.add(temporaryName(column), column.type());
        }
    }

    private String temporaryName(Column column) {
        return ColumnSuffixes.temporaryName(column.name()) + "_"
                + mapping.generation().number();
    }

    private TableException changedExternally() {
        return TableException.reload(mapping.source(), "its table in the destination was dropped or altered");
    }
}
