package io.nificdc.core.rules;

import io.nificdc.core.model.ColumnChoice;
import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.Fingerprints;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What {@link ColumnRules} say of one table. */
public final class ColumnRule {
    private final TableId table;
    private final ColumnFilter filter;
    private final List<String> logicalKey;
    private final List<String> excludedFields;
    private final boolean hasFilter;
    private final long fingerprint;

    ColumnRule(TableId table, ColumnFilter filter, List<String> logicalKey, Optional<List<String>> fieldFilter) {
        this.table = table;
        this.filter = filter;
        this.logicalKey = logicalKey;
        this.excludedFields = fieldFilter.orElse(List.of());
        this.hasFilter = !filter.equals(ColumnFilter.NONE) || fieldFilter.isPresent();
        this.fingerprint = !hasFilter && logicalKey.isEmpty()
                ? 0
                : Fingerprints.of(filter.canonical() + logicalKey + excludedFields);
    }

    public boolean hasMade(ColumnChoice choice) {
        return choice.rule() == fingerprint;
    }

    /** Chooses among a table's columns. What {@code earlier} kept out stays out for as long as the filter gives it cause. */
    public ColumnChoice choose(List<String> columns, List<String> staying, ColumnChoice earlier) {
        List<String> key =
                hasMade(earlier) && earlier.key().size() == logicalKey.size() && columns.containsAll(earlier.key())
                        ? earlier.key()
                        : logicalKey.stream()
                                .map(name -> spelledAsIn(columns, name).orElse(name))
                                .toList();
        Map<String, List<String>> excluded = new TreeMap<>();
        for (String column : columns) {
            List<String> causes = Stream.concat(
                            Stream.of(column),
                            filter.releases(column) ? Stream.empty() : earlier.possibleNames(column, columns))
                    .filter(filter::excludes)
                    .distinct()
                    .toList();
            if (!causes.isEmpty() && !(key.isEmpty() ? staying : key).contains(column)) {
                excluded.put(column, causes);
            }
        }
        return new ColumnChoice(
                fingerprint,
                key,
                excluded.isEmpty() ? List.of() : columns,
                excluded,
                excludedFields,
                warnings(columns, excluded));
    }

    /** Where the filter does not do just what it says. */
    private List<String> warnings(List<String> columns, Map<String, List<String>> excluded) {
        List<String> warnings = new ArrayList<>();
        for (String column : columns) {
            List<String> causes = excluded.get(column);
            if (causes == null && filter.singlesOut(column)) {
                warnings.add("the excluded column " + column + " is copied, as it is part of the key");
            } else if (causes != null && !causes.contains(column)) {
                warnings.add(
                        "column " + column + " is held back, as it may be the excluded " + String.join(" or ", causes)
                                + " under a new name. In Column Filter JSON, list it under excluded or released");
            }
        }
        filter.expectedColumns()
                .filter(name -> !columns.isEmpty() && spelledAsIn(columns, name).isEmpty())
                .forEach(name -> warnings.add("Column Filter JSON names " + name + ", and it has no such column"));
        return warnings;
    }

    /** The columns of a primary key stay. A unique index with an excluded column is no key. */
    public ColumnChoice choose(Declaration source, ColumnChoice earlier) {
        return choose(
                source.schema().names(), source.primaryKey() ? source.schema().keyNames() : List.of(), earlier);
    }

    public boolean hasFilter() {
        return hasFilter;
    }

    public List<String> excludedFields() {
        return excludedFields;
    }

    /** What a snapshot copies under a choice. Throws {@link TableException} if the rule does not fit the table. */
    public Definition define(Declaration source, ColumnChoice choice) {
        for (String column : choice.key()) {
            if (!source.schema().names().contains(column)) {
                throw TableException.reload(
                        table, "Table Key Configuration JSON names the column " + column + ", which it does not have");
            }
        }
        TableSchema copied = choice.project(source.schema());
        if (copied.columns().isEmpty()) {
            throw TableException.reload(table, "Column Filter JSON leaves none of its columns");
        }
        return new Definition(
                copied, source, choice, null, filter.purgeWith(choice.excluded().keySet()));
    }

    private static Optional<String> spelledAsIn(List<String> columns, String name) {
        return columns.stream()
                .filter(column -> ColumnFilter.isSame(name, column))
                .findFirst();
    }
}
