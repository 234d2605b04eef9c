package io.nificdc.core.protocol.snapshot;

import io.nificdc.core.destination.Copies;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.ColumnChoice;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import io.nificdc.core.protocol.FilterCheck;
import io.nificdc.core.protocol.TableLookups;
import io.nificdc.core.rules.ColumnRule;
import io.nificdc.core.rules.ColumnRules;
import io.nificdc.core.rules.Leftovers;
import io.nificdc.core.rules.RememberedRules;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.SourceTable;
import io.nificdc.core.source.TableSelection;
import io.nificdc.core.state.StateRoom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a start would do with each selected table, and what it would erase. It changes nothing. */
public record Preview(Source source, TableSelection selection, ColumnRules rules) {
    /** Finds what else stands in a table's way, as a {@link TableException}, and returns the statements that would run. */
    @FunctionalInterface
    public interface Statements {
        List<String> of(TableId table, Definition definition);
    }

    public Set<TableId> selected() {
        return selection.select(source.tables());
    }

    /** For those who have no state to look at. */
    public List<Check> check(Copies copies, Statements statements) {
        RememberedRules stored = RememberedRules.in(copies);
        Map<TableId, ColumnChoice> replicating = stored.choices();
        replicating.keySet().retainAll(selected());
        return check(copies, stored.plus(rules, replicating), statements);
    }

    /** @param remembered with the configured filters, and the choice of every table */
    List<Check> check(Copies copies, RememberedRules remembered, Statements statements) {
        Set<TableId> selected = selected();
        ColumnRules all = rules.plus(remembered);
        Map<TableId, ColumnChoice> choices = remembered.choices();
        Set<TableId> copied = copies.ownedTables().keySet();
        FilterCheck filters = new FilterCheck(new TableLookups(source, copies), all, selected, choices);
        Optional<String> refusal = selected.isEmpty()
                ? Optional.of(TableSelection.nothingSelected(source))
                : StateRoom.refusal(selected.size());
        List<Check> checks = new ArrayList<>(refusal.map(why -> List.of(Check.failed("Tables", why)))
                .orElseGet(() -> selected.stream()
                        .map(table -> check(table, all.of(table), filters, copied, statements))
                        .toList()));
        Stream.concat(filters.problems().stream(), rules.warnOfUnusedKeys(selected).stream())
                .forEach(problem -> checks.add(Check.failed("Rules", problem)));
        for (TableId table : copied) {
            ColumnRule rule = all.of(table);
            ColumnChoice choice = choices.getOrDefault(table, ColumnChoice.ALL);
            if (!rule.filters().isEmpty() || choice.remembersAnything()) {
                checks.addAll(checkCopy(copies, table, rule, choice, all.hasMistypedException(table, copied)));
            }
        }
        new TreeMap<>(source.refusals(selection::includes)).forEach((table, reason) -> {
            if (checks.stream()
                    .noneMatch(check -> !check.passed() && check.step().equals("Table " + table))) {
                checks.removeIf(check -> check.step().equals("Table " + table));
                checks.add(Check.failed("Table " + table, reason));
            }
        });
        checks.addAll(source.advise(selected));
        return checks;
    }

    private Check check(
            TableId table, ColumnRule rule, FilterCheck filters, Set<TableId> owned, Statements statements) {
        try {
            SourceTable described = source.describe(table);
            List<String> columns = described.declaration().schema().names();
            ColumnChoice earlier = filters.earlierChoice(table, columns);
            Optional<String> lookalike = owned.contains(table)
                    ? Optional.empty()
                    : filters.obstacleAsLookalike(table, columns, other -> true);
            lookalike
                    .or(() -> filters.obstacleToStart(table, described, earlier))
                    .ifPresent(why -> {
                        throw TableException.reload(table, "It would wait: " + why);
                    });
            Definition definition = rule.define(described.declaration(), rule.choose(columns, earlier));
            ColumnChoice choice = definition.choice();
            TableSchema copied = definition.schema();
            described.rows(copied, choice.outermostFields());
            List<String> lines = new ArrayList<>();
            lines.add(
                    copied.hasKey()
                            ? "Key: " + String.join(", ", copied.keyNames()) + "."
                            : "Key: none, so an update is a delete and an insert.");
            List<String> excluded = Stream.concat(
                            choice.excluded().keySet().stream(), choice.outermostFields().stream())
                    .toList();
            if (!excluded.isEmpty()) {
                lines.add("Excluded: " + String.join(", ", excluded) + ".");
            }
            choice.warnings().forEach(warning -> lines.add("Note: " + warning + "."));
            statements.of(table, definition).forEach(sql -> lines.add(sql.startsWith("--") ? sql : sql + ";"));
            Map<String, String> losses = described.losses();
            copied.names().stream()
                    .filter(losses::containsKey)
                    .forEach(column -> lines.add("Lossy: " + column + ": " + losses.get(column) + "."));
            return Check.passed("Table " + table, String.join("\n", lines));
        } catch (TableException e) {
            return Check.failed("Table " + table, e.reason());
        }
    }

    /** None if the copy holds nothing that is excluded, or only what the user has said to keep. */
    private static List<Check> checkCopy(
            Copies copies, TableId table, ColumnRule rule, ColumnChoice choice, boolean hasMistypedException) {
        String step = "Copy of " + table;
        try {
            Leftovers left = new Leftovers(
                    rule,
                    choice,
                    hasMistypedException,
                    copies.storedColumns(table),
                    paths -> copies.storedFields(table, paths));
            List<String> lines = new ArrayList<>();
            if (!left.erased().isEmpty()) {
                lines.add("Purge: the next merge will erase " + left.erased()
                        + " from the copy, its archives, journals and load tables. \"purge\": false keeps "
                        + (left.erasedFields().isEmpty()
                                ? "what the copy has."
                                : "it in documents that are not read again."));
            }
            left.problem().ifPresent(problem -> lines.add("Left behind: " + problem + "."));
            return lines.isEmpty()
                    ? List.of()
                    : List.of(new Check(step, left.problem().isEmpty(), String.join("\n", lines)));
        } catch (TableException e) {
            return List.of(Check.failed(step, e.reason()));
        }
    }
}
