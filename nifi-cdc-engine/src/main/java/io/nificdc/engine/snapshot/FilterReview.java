package io.nificdc.engine.snapshot;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.error.TableException;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.engine.privacy.FilterCheck;
import io.nificdc.engine.privacy.TableLookups;
import io.nificdc.engine.rules.ColumnRule;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.rules.Filter;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Adds the configured filters to the remembered ones, and in the same write stops each table that they do not fit. The
 * reader waits for that write, so nothing is read under a filter that has not been checked.
 */
final class FilterReview {
    /**
     * Unchanged filters are reviewed again, because documents may gain a field which shows that a path is misspelt.
     */
    private static final Duration INTERVAL = Duration.ofMinutes(10);

    private static final String PROBLEMS_OF = "filters";

    private final ConnectorContext context;
    private final SourceCatalog catalog;
    private final SnapshotPlanner.Settings settings;
    private final TableLookups lookups;
    private Instant nextReview = Instant.MIN;

    FilterReview(
            ConnectorContext context,
            SourceCatalog catalog,
            ReplicatedTables copies,
            SnapshotPlanner.Settings settings) {
        this.context = context;
        this.catalog = catalog;
        this.settings = settings;
        this.lookups = new TableLookups(catalog, copies);
    }

    void reviewIfDue(ConnectorState seen) {
        Instant now = context.clock().instant();
        if (now.isBefore(nextReview) && seen.privacy().remembered().has(settings.rules())) {
            return;
        }
        lookups.forgetSource();
        lookups.noteMerges(seen.merges());
        ColumnRules rules = settings.rules().plus(seen.privacy().remembered());
        Map<TableState, String> stopped = new LinkedHashMap<>();
        if (!rules.filters().isEmpty()) {
            Set<TableId> selected = settings.selection().select(catalog.tables());
            FilterCheck check = new FilterCheck(lookups, rules, selected, seen.columnSelections());
            seen.tables().values().stream()
                    .filter(table -> table.capturing() && selected.contains(table.table()))
                    .forEach(table -> check.obstacleToContinue(table.table())
                            .or(() -> excludedKey(table, rules.of(table.table())))
                            .ifPresent(why -> stopped.put(table, why)));
        }
        context.state().update(state -> {
            ConnectorState reviewed = state.rememberFilters(settings.rules());
            for (Map.Entry<TableState, String> table : stopped.entrySet()) {
                reviewed = reviewed.hold(table.getKey(), table.getValue());
            }
            return reviewed;
        });
        if (nextReview.equals(Instant.MIN)) {
            warnOfLostEntries(rules, seen.columnSelections().keySet());
        }
        nextReview = now.plus(INTERVAL);
    }

    /** Returns why the table must stop if the new rule excludes a column of its key. */
    private Optional<String> excludedKey(TableState table, ColumnRule rule) {
        if (rule.hasMade(table.columnSelection()) || rule.filters().isEmpty()) {
            return Optional.empty();
        }
        try {
            SourceTableSchema today = catalog.describe(table.table()).sourceSchema();
            return rule.excludedKey(today, rule.choose(today.schema().names(), table.columnSelection()));
        } catch (TableException reportedByTheReader) {
            return Optional.empty();
        }
    }

    /**
     * Warns of remembered entries that are no longer configured. An entry that selects no table is left out, because
     * it was most likely mistyped and has been corrected.
     */
    private void warnOfLostEntries(ColumnRules rules, Set<TableId> tables) {
        List<Filter> lost = rules.filters().stream()
                .filter(filter -> filter.standing() != Filter.Standing.SET
                        && filter.excludesAnything()
                        && tables.stream().anyMatch(filter.selector()::selects))
                .toList();
        if (!lost.isEmpty()) {
            context.reporter()
                    .report(
                            Reporter.Level.WARNING,
                            lost.getFirst().kind().parameter + " no longer has its entries for "
                                    + lost.stream()
                                            .map(filter -> filter.selector().toString())
                                            .distinct()
                                            .collect(joining(", "))
                                    + ". What they exclude stays out until an entry lists it under released.");
        }
    }

    /** Records the entries that fit none of the state's tables, so that health shows them. */
    void noteProblems() {
        ConnectorState seen = context.state().read();
        lookups.noteMerges(seen.merges());
        List<String> problems = new FilterCheck(
                        lookups,
                        ColumnRules.of(seen.privacy().remembered()),
                        seen.tables().keySet(),
                        seen.columnSelections())
                .problems();
        context.state().update(state -> state.withPrivacy(privacy -> privacy.withRuleProblems(PROBLEMS_OF, problems)));
    }
}
