package io.nificdc.engine.rules;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The part of the {@link ColumnRules} that applies to one table. It makes that table's {@link ColumnSelection}. */
public final class ColumnRule {
    private final TableId table;
    private final TableFilters filters;
    private final TableFilters columnFilters;
    private final TableFilters fieldFilters;
    private final List<String> logicalKey;
    private final long fingerprint;

    ColumnRule(TableId table, List<Filter> selecting, List<String> logicalKey) {
        this.table = table;
        this.filters = new TableFilters(selecting);
        this.columnFilters = ofKind(selecting, Filter.Kind.COLUMN);
        this.fieldFilters = ofKind(selecting, Filter.Kind.FIELD);
        this.logicalKey = logicalKey;
        this.fingerprint = selecting.isEmpty()
                ? 0
                : Fingerprints.of(RuleCodecs.FILTER.list().toJson(selecting));
    }

    private static TableFilters ofKind(List<Filter> filters, Filter.Kind kind) {
        return new TableFilters(
                filters.stream().filter(filter -> filter.kind() == kind).toList());
    }

    /** Returns the fingerprint of the table's filters, or 0 if there are none. */
    public long fingerprint() {
        return fingerprint;
    }

    /** Returns true if a column selection was made from these filters and this logical key. */
    public boolean hasMade(ColumnSelection columnSelection) {
        return columnSelection.fingerprint() == fingerprint
                && columnSelection.namedKey().equals(logicalKey);
    }

    /** Returns the filters that select the table, including remembered ones. */
    public List<Filter> filters() {
        return filters.all();
    }

    TableFilters filters(Filter.Kind kind) {
        return kind == Filter.Kind.COLUMN ? columnFilters : fieldFilters;
    }

    public boolean releases(String name) {
        return filters.releases(name);
    }

    /** Returns true if a column with this name is excluded, whatever the table's other columns are. */
    public boolean keepsOut(String column, ColumnSelection earlier) {
        return keepsOut(columnFilters, column, earlier.remembers(column), earlier);
    }

    private static boolean keepsOut(TableFilters filters, String name, boolean remembered, ColumnSelection earlier) {
        return filters.excluding(name).findAny().isPresent()
                || (remembered && !filters.releases(name))
                || (filters.removedExcluding(name).findAny().isPresent()
                        && !filters.letsIn(name)
                        && !ColumnSelection.isAmong(name, earlier.explicitlyIncluded()));
    }

    /** Returns the paths that are excluded from the table's documents, sorted. */
    public List<String> excludedFields(ColumnSelection earlier) {
        return Stream.concat(
                        earlier.excludedFields().stream(),
                        fieldFilters.all().stream().flatMap(filter -> filter.excluded().stream()))
                .filter(path ->
                        keepsOut(fieldFilters, path, earlier.excludedFields().contains(path), earlier))
                .distinct()
                .sorted()
                .toList();
    }

    /** Selects among a table's columns. What {@code earlier} excluded stays excluded until a filter releases it. */
    public ColumnSelection choose(List<String> columns, ColumnSelection earlier) {
        return choose(columns, name -> true, filters::releases, earlier);
    }

    /**
     * Adds to the remembered exclusions of a table that is not being copied now. Nothing is released, because these
     * columns may not be the ones that the user has in mind.
     *
     * @param isCertain tells which columns and paths to remember. A mistyped rule must leave no trace once it is
     *     corrected
     */
    public ColumnSelection remember(List<String> columns, Predicate<String> isCertain, ColumnSelection earlier) {
        return choose(columns, isCertain, name -> false, earlier);
    }

    private ColumnSelection choose(
            List<String> columns, Predicate<String> isCertain, Predicate<String> isReleased, ColumnSelection earlier) {
        Map<String, List<String>> excluded = new TreeMap<>();
        UnloggedColumnChanges changes = new UnloggedColumnChanges(earlier, columns);
        for (int place = 0; place < columns.size(); place++) {
            String column = columns.get(place);
            Set<String> causes = new LinkedHashSet<>();
            if (!isReleased.test(column)) {
                changes.causes(place).forEach(name -> causes.add(ColumnSelection.isSame(name, column) ? column : name));
            }
            boolean remembered = earlier.remembers(column);
            if (keepsOut(columnFilters, column, remembered && causes.isEmpty(), earlier)
                    && (remembered || isCertain.test(column))) {
                causes.add(column);
            }
            if (!causes.isEmpty()) {
                excluded.put(column, List.copyOf(causes));
            }
        }
        List<String> fields = excludedFields(earlier).stream()
                .filter(path -> earlier.excludedFields().contains(path) || isCertain.test(path))
                .toList();
        return new ColumnSelection(
                fingerprint,
                new LogicalKey(logicalKey).among(columns, earlier),
                excluded.isEmpty() ? List.of() : columns,
                excluded,
                fields,
                warnings(excluded, fields),
                logicalKey,
                earlier.rememberedColumns()
                        .filter(name -> !excluded.containsKey(name)
                                && (!isReleased.test(name)
                                        || columnFilters
                                                .excluding(name)
                                                .findAny()
                                                .isPresent()))
                        .toList(),
                explicitlyIncluded(columns, earlier),
                earlier.textColumns());
    }

    private List<String> explicitlyIncluded(List<String> columns, ColumnSelection earlier) {
        Stream<String> named = Stream.concat(
                        columns.stream(), fieldFilters.active().flatMap(filter -> filter.released().stream()))
                .filter(filters::letsIn);
        return Stream.concat(earlier.explicitlyIncluded().stream(), named)
                .distinct()
                .sorted()
                .toList();
    }

    /** Returns warnings about what stays excluded although the parameter does not say so. */
    private List<String> warnings(Map<String, List<String>> excluded, List<String> fields) {
        List<String> warnings = new ArrayList<>();
        List<String> remembered = new ArrayList<>();
        excluded.forEach((column, causes) -> {
            if (causes.contains(column)) {
                remembered.add(column);
            } else {
                warnings.add(
                        "column " + column + " is held back, as it may be the excluded " + String.join(" or ", causes)
                                + " under a new name. In Column Filter JSON, list it under excluded or released");
            }
        });
        warnOfRemembered(Filter.Kind.COLUMN, remembered).ifPresent(warnings::add);
        warnOfRemembered(Filter.Kind.FIELD, fields).ifPresent(warnings::add);
        return warnings;
    }

    private Optional<String> warnOfRemembered(Filter.Kind kind, List<String> names) {
        String unlisted = names.stream()
                .filter(name ->
                        filters(kind).excluding(name).noneMatch(filter -> filter.standing() == Filter.Standing.SET))
                .collect(joining(", "));
        return unlisted.isEmpty()
                ? Optional.empty()
                : Optional.of("what was excluded before stays out: " + unlisted + ". To copy a " + kind.noun
                        + ", list it under released in " + kind.parameter);
    }

    /** Returns true if an active filter lists this very name under {@code excluded}. */
    public boolean excludesByName(String name) {
        return filters.excluding(name).anyMatch(filter -> filter.excludesByName(name));
    }

    /**
     * Returns why a table cannot be copied if the column selection excludes a part of its key. A unique index with an
     * excluded column is no obstacle, because it is then not used as a key.
     */
    public Optional<String> excludedKey(SourceTableSchema source, ColumnSelection columnSelection) {
        return requiredKey(source, columnSelection).stream()
                .filter(columnSelection.excluded()::containsKey)
                .findFirst()
                .map(
                        column -> "its key column " + column + " is excluded by "
                                + columnFilters
                                        .causes(column)
                                        .findFirst()
                                        .map(Filter::title)
                                        .orElse("an earlier filter")
                                + ", and no row can be copied without its key. Name another key in Table Key Configuration JSON, or list the column under released instead");
    }

    public static List<String> requiredKey(SourceTableSchema source, ColumnSelection columnSelection) {
        return columnSelection.key().isEmpty() && source.primaryKey()
                ? source.schema().keyNames()
                : columnSelection.key();
    }

    /** Returns the spec for a snapshot. Throws {@link TableException} if this rule does not fit the table. */
    public ReplicationSpec define(SourceTableSchema source, ColumnSelection columnSelection) {
        for (String column : columnSelection.key()) {
            if (!source.schema().names().contains(column)) {
                throw TableException.reload(
                        table, "Table Key Configuration JSON names the column " + column + ", which it does not have");
            }
        }
        excludedKey(source, columnSelection).ifPresent(why -> {
            throw TableException.reload(table, why);
        });
        TableSchema copied = columnSelection.project(source.schema());
        if (copied.columns().isEmpty()) {
            throw TableException.reload(table, "Column Filter JSON leaves none of its columns");
        }
        return new ReplicationSpec(
                copied, source, columnSelection.withTextAmong(source.schema().columns()), null);
    }
}
