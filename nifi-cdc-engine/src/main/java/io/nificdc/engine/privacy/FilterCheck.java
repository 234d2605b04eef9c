package io.nificdc.engine.privacy;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceTable;
import io.nificdc.api.support.FieldPaths;
import io.nificdc.api.support.SimilarNames;
import io.nificdc.engine.rules.ColumnRule;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.rules.Filter;
import io.nificdc.engine.rules.TableSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One check of the filters against the tables that they are meant for. A filter that does not fit holds back what it may have meant. */
public final class FilterCheck {
    private record Name(TableSelector entry, String name) {}

    private final TableLookups lookups;
    private final ColumnRules rules;
    private final Set<TableId> selected;
    private final Map<TableId, ColumnSelection> choices;
    private final Map<Name, Boolean> known = new HashMap<>();
    private final Map<Name, Boolean> nearlyKnown = new HashMap<>();
    private @Nullable List<Filter> unmatched;

    /**
     * Begins a check.
     *
     * @param rules with the remembered filters
     * @param choices of all tables that have been selected, now or before
     */
    public FilterCheck(
            TableLookups lookups, ColumnRules rules, Set<TableId> selected, Map<TableId, ColumnSelection> choices) {
        this.lookups = lookups;
        this.rules = rules;
        this.selected = selected;
        this.choices = choices;
    }

    /** See {@link SimilarTables#obstacle}. */
    public Optional<String> obstacleAsLookalike(TableId table, List<String> columns, Predicate<TableId> isOlder) {
        lookups.noteColumns(table, columns);
        return new SimilarTables(lookups, choices).obstacle(table, rules.of(table), isOlder);
    }

    /** The entries that fit nothing, in whole sentences. Those for one table are told of on that table. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        unmatched()
                .forEach(filter -> problems.add("No replicated table matches " + filter.title()
                        + ". Letter case counts. " + adviceOnUnmatched()));
        for (Filter filter : rules.filters()) {
            if (filter.isActive()
                    && !filter.optional()
                    && filter.kind() == Filter.Kind.COLUMN
                    && !filter.selector().namesOneTable()
                    && tablesOf(filter).findAny().isPresent()) {
                filter.expectedNames().stream()
                        .filter(name -> !isKnown(filter, name))
                        .forEach(name -> problems.add("No table has the column " + name + ", which " + filter.title()
                                + " names. " + adviceOnUnmatched()));
            }
        }
        return problems;
    }

    private static String adviceOnUnmatched() {
        return "Correct the entry, or give it \"optional\": true if it is written ahead of time";
    }

    /** Why a table may not start. {@code earlier} is what {@link #earlierChoice} gave. */
    public Optional<String> obstacleToStart(TableId table, SourceTable today, ColumnSelection earlier) {
        lookups.noteColumns(table, today.sourceSchema().schema().names());
        ColumnRule rule = rules.of(table);
        return misnamed(table, earlier)
                .or(() -> meantByUnmatched(table, earlier))
                .or(() -> rule.excludedKey(
                        today.sourceSchema(),
                        rule.choose(today.sourceSchema().schema().names(), earlier)));
    }

    /** Why a table that is being copied has to stop. */
    public Optional<String> obstacleToGoOn(TableId table) {
        ColumnSelection choice = columnSelectionOf(table);
        return misnamed(table, choice).or(() -> meantByUnmatched(table, choice));
    }

    /**
     * What a table's next choice has to start from. If the rule is newer than the last look at the table, a column that
     * it excludes may have been renamed since.
     */
    public ColumnSelection earlierChoice(TableId table, List<String> today) {
        ColumnSelection choice = columnSelectionOf(table);
        ColumnRule rule = rules.of(table);
        if (rule.hasMade(choice) || rule.filters().isEmpty()) {
            return choice;
        }
        List<String> before = choice.columns().isEmpty() ? lookups.stored(table).published() : choice.columns();
        List<String> gone = before.stream()
                .filter(name -> !ColumnSelection.isAmong(name, today))
                .toList();
        if (before.size() == today.size()
                && IntStream.range(0, today.size())
                        .allMatch(i -> ColumnSelection.isSame(before.get(i), today.get(i)))) {
            return choice;
        }
        ColumnSelection earlier = rule.remember(
                before, name -> gone.contains(name) || (before.contains(name) && rule.excludesByName(name)), choice);
        // The other way round, the copy may hold a newly excluded column under a name that has gone.
        boolean excludesNewName = today.stream()
                .anyMatch(name ->
                        rule.excludesByName(name) && !ColumnSelection.isAmong(name, before) && !choice.remembers(name));
        return excludesNewName ? earlier.remembering(gone, List.of()) : earlier;
    }

    /** What is worth remembering of a table that waits: the names that are excluded as such, fit, and are not its key. */
    public ColumnSelection choiceWhileWaiting(TableId table, SourceTableSchema today, ColumnSelection earlier) {
        ColumnRule rule = rules.of(table);
        List<String> columns = today.schema().names();
        List<String> key = ColumnRule.requiredKey(today, rule.choose(columns, earlier));
        return rule.remember(
                columns,
                name -> rule.excludesByName(name)
                        && !key.contains(name)
                        && lookups.names(table, rule.filters().getFirst().kind())
                                .contains(name),
                earlier);
    }

    private Optional<String> misnamed(TableId table, ColumnSelection choice) {
        return rules.of(table).filters().stream()
                .filter(Filter::isActive)
                .flatMap(filter -> filter.expectedNames().stream()
                        .flatMap(name -> (filter.kind() == Filter.Kind.FIELD
                                        ? misnamedField(table, choice, filter, name)
                                        : misnamedColumn(table, filter, name))
                                .stream()))
                .findFirst();
    }

    private Optional<String> misnamedColumn(TableId table, Filter filter, String name) {
        ColumnSelection choice = columnSelectionOf(table);
        if (choice.remembers(name)
                || ColumnSelection.isAmong(name, choice.letIn())
                || lookups.names(table, filter.kind()).isEmpty()) {
            return Optional.empty();
        }
        Optional<String> meant = nearestColumn(table, filter, name);
        // In a pattern entry, a near miss tells which tables are meant. Without one, any may be.
        boolean holds = (meant.isPresent() || !filter.optional())
                && !isKnown(filter, name)
                && (meant.isPresent()
                        || filter.selector().namesOneTable()
                        || !(lookups.isCopied(table) || isNearlyKnown(filter, name)));
        return Optional.of(filter.title() + " names the column " + name + ", which this table does not have"
                        + meant.map(column -> didYouMean(filter, column)).orElse(". " + adviceOnUnmatched()))
                .filter(unused -> holds);
    }

    private boolean isNearlyKnown(Filter filter, String name) {
        return nearlyKnown.computeIfAbsent(
                new Name(filter.selector(), name),
                unused -> tablesOf(filter)
                        .anyMatch(table -> nearestColumn(table, filter, name).isPresent()));
    }

    private Optional<String> nearestColumn(TableId table, Filter filter, String name) {
        return SimilarNames.nearest(
                name,
                lookups.names(table, filter.kind()).stream()
                        .filter(column -> SimilarNames.isNearMiss(name, column)
                                && !ColumnSelection.isAmong(column, filter.expectedNames())
                                && !rules.of(table).releases(column))
                        .toList());
    }

    /** Documents declare no fields, so only a near miss counts. Another spelling counts even beside the right one. */
    private Optional<String> misnamedField(TableId table, ColumnSelection choice, Filter filter, String path) {
        ColumnRule rule = rules.of(table);
        List<String> excluded = rule.excludedFields(choice);
        return lookups.names(table, filter.kind()).stream()
                .filter(found -> FieldPaths.isNearMiss(path, found)
                        && !FieldPaths.isWithin(found, excluded)
                        && !FieldPaths.isWithin(path, List.of(found))
                        && !found.equals("_id")
                        && !rule.releases(found)
                        && (SimilarNames.isVariant(path, found) || !isKnown(filter, path)))
                .findFirst()
                .map(found -> filter.title() + " names the field " + path + ", and this collection has " + found
                        + didYouMean(filter, found));
    }

    private static String didYouMean(Filter filter, String name) {
        return "; did you mean " + name + "? Correct the entry. If that is another " + filter.kind().noun
                + ", list it under released"
                + (filter.optional() || filter.kind() == Filter.Kind.FIELD ? "" : " and add \"optional\": true");
    }

    /** Whether any table of the entry has the name, or had it. The cheapest evidence is tried first. */
    private boolean isKnown(Filter filter, String name) {
        return known.computeIfAbsent(new Name(filter.selector(), name), unused -> {
            boolean ofColumns = filter.kind() == Filter.Kind.COLUMN;
            return (ofColumns
                            && choices.entrySet().stream()
                                    .filter(table -> filter.selector().selects(table.getKey()))
                                    .anyMatch(table -> table.getValue().remembers(name)
                                            || ColumnSelection.isAmong(
                                                    name, table.getValue().letIn())))
                    || tablesOf(filter)
                            .anyMatch(table -> filter.kind().isAmong(name, lookups.names(table, filter.kind())))
                    || (ofColumns
                            && tablesOf(filter)
                                    .anyMatch(table -> ColumnSelection.isAmong(
                                            name, lookups.stored(table).names())));
        });
    }

    private Optional<String> meantByUnmatched(TableId table, ColumnSelection choice) {
        return unmatched().stream()
                .filter(filter -> !lookups.isCopied(table))
                .flatMap(filter -> likeness(table, choice, filter)
                        .map(how -> filter.title() + " matches no replicated table" + how + " " + adviceOnUnmatched())
                        .stream())
                .findFirst();
    }

    private Optional<String> likeness(TableId table, ColumnSelection choice, Filter filter) {
        if (filter.selector().resembles(table)) {
            return Optional.of("; did you mean " + table + "? Letter case counts.");
        }
        ColumnRule rule = rules.of(table);
        List<String> names = lookups.names(table, filter.kind());
        boolean hasAllIncluded = !filter.included().isEmpty()
                && filter.included().stream().allMatch(name -> ColumnSelection.isAmong(name, names));
        return names.stream()
                .filter(name -> hasAllIncluded ? filter.excludes(name) : filter.excludesExplicitly(name))
                .filter(name -> !rule.releases(name)
                        && !rule.keepsOut(name, choice)
                        && !FieldPaths.isWithin(name, rule.excludedFields(choice)))
                .findFirst()
                .map(name -> ", and this one has the " + filter.kind().noun + " " + name + " that it excludes.");
    }

    /** The entries that have never matched a table, and that should have. */
    private List<Filter> unmatched() {
        if (unmatched == null) {
            List<Filter> doubtful = rules.filters().stream()
                    .filter(filter -> filter.isActive()
                            && !filter.optional()
                            && choices.entrySet().stream()
                                    .noneMatch(table -> filter.selector().selects(table.getKey())
                                            && table.getValue().remembersAnything()))
                    .toList();
            Set<TableId> existing = doubtful.isEmpty() ? Set.of() : lookups.existing();
            unmatched = doubtful.stream()
                    .filter(filter -> tablesOf(filter).noneMatch(existing::contains)
                            && lookups.owned().keySet().stream().noneMatch(filter.selector()::selects))
                    .toList();
        }
        return unmatched;
    }

    private Stream<TableId> tablesOf(Filter filter) {
        return selected.stream().filter(filter.selector()::selects);
    }

    private ColumnSelection columnSelectionOf(TableId table) {
        return choices.getOrDefault(table, ColumnSelection.ALL);
    }
}
