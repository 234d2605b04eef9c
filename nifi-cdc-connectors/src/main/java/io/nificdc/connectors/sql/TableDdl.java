package io.nificdc.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.nificdc.core.model.Column;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The statements that create tables and fit them to new columns. None of them drops data. */
final class TableDdl {
    private static final String DROPPED_SUFFIX = "__SNOWFLAKE_DELETED";

    private final Dialect dialect;

    TableDdl(Dialect dialect) {
        this.dialect = dialect;
    }

    String create(TableId table, List<Column> columns) {
        return "CREATE TABLE IF NOT EXISTS " + dialect.table(table)
                + columns.stream().map(this::definition).collect(joining(", ", " (", ")"));
    }

    /**
     * Fits the destination table to a generation. A column that has gone, or whose values may not fit its new type,
     * is kept under another name. Columns that users added are left alone.
     *
     * @param existing the table's columns and types as they are
     * @param published the columns that it was last published with
     */
    List<String> fit(Layout layout, Map<String, String> existing, TableSchema published) {
        if (existing.isEmpty()) {
            return List.of(create(layout.target(), layout.targetColumns()));
        }
        Map<String, Column> missing = byName(layout.schema());
        Map<String, Column> before = byName(published);
        Set<String> taken = new HashSet<>(missing.keySet());
        existing.keySet().forEach(name -> taken.add(dialect.fold(name)));

        List<String> changes = new ArrayList<>();
        existing.forEach((name, type) -> {
            String folded = dialect.fold(name);
            Column wanted = missing.get(folded);
            Column old = before.get(folded);
            if (wanted != null && canStay(type, old, wanted)) {
                missing.remove(folded);
                changes.addAll(adjust(name, type, wanted));
            } else if (wanted != null || old != null) {
                changes.add(rename(name, freeName(name, taken)));
            }
        });
        missing.values().forEach(column -> changes.add("ADD COLUMN " + definition(column)));
        return changes.stream()
                .map(change -> "ALTER TABLE " + dialect.table(layout.target()) + " " + change)
                .toList();
    }

    private boolean canStay(String type, @Nullable Column old, Column wanted) {
        return type.equals(dialect.type(wanted.type()))
                || (old != null
                        && type.equals(dialect.type(old.type()))
                        && old.type().widensTo(wanted.type()));
    }

    private List<String> adjust(String name, String type, Column wanted) {
        List<String> changes = new ArrayList<>();
        if (!type.equals(dialect.type(wanted.type()))) {
            changes.add("ALTER COLUMN " + Dialect.quote(name) + " SET DATA TYPE " + dialect.type(wanted.type()));
        }
        if (!name.equals(wanted.name())) {
            changes.add(rename(name, wanted.name()));
        }
        return changes;
    }

    private String freeName(String name, Set<String> taken) {
        String free = name + DROPPED_SUFFIX;
        for (int number = 2; !taken.add(dialect.fold(free)); number++) {
            free = name + DROPPED_SUFFIX + "_" + number;
        }
        return free;
    }

    private static String rename(String from, String to) {
        return "RENAME COLUMN " + Dialect.quote(from) + " TO " + Dialect.quote(to);
    }

    private String definition(Column column) {
        return Dialect.quote(column.name()) + " " + dialect.type(column.type());
    }

    private Map<String, Column> byName(TableSchema schema) {
        Map<String, Column> columns = new LinkedHashMap<>();
        schema.columns().forEach(column -> columns.put(dialect.fold(column.name()), column));
        return columns;
    }
}
