package io.nificdc.engine.privacy;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.PurgeRequest;
import io.nificdc.api.error.TableException;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.rules.ColumnRule;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.rules.RememberedRules;
import io.nificdc.engine.rules.RetainedValues;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.PrivacyState;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Erases excluded values from the copies and archives of all tables, whether or not they replicate, and records what
 * it could not erase. Journals and load tables need no purge, because a new exclusion ends their generation and the
 * staging cleaner drops them.
 */
public final class Purger {
    /** Merges wait during a purge, so each call handles only a few tables. */
    private static final int TABLES_AT_A_TIME = 10;

    /** Everything that decides what there is to erase. While it stays the same, the destination is not queried. */
    private record Inputs(RememberedRules remembered, List<Stage> stages) {}

    private record Stage(Generation generation, TablePhase phase, boolean isAltering, ColumnSelection choice) {}

    /**
     * Everything that decides what there is to erase in one table. The state stores a fingerprint of the tasks' text,
     * so a change of that text makes each connector check its tables once more.
     *
     * @param stage is null if the table is no longer selected, or has nothing excluded
     */
    private record Task(
            ColumnSelection choice,
            long rule,
            boolean hasMistypedException,
            boolean hard,
            @Nullable Stage stage) {}

    private final ConnectorContext context;
    private final Destination destination;
    private final DeleteRules deletes;
    private final Map<TableId, Task> done = new HashMap<>();
    private @Nullable Inputs finished;
    private boolean isFirstCall = true;

    public Purger(ConnectorContext context, Destination destination, DeleteRules deletes) {
        this.context = context;
        this.destination = destination;
        this.deletes = deletes;
    }

    /** Makes the next purge check every table again. */
    public void forget() {
        done.clear();
        finished = null;
        isFirstCall = false;
    }

    public boolean isDue() {
        ConnectorState state = context.state().read();
        return hasRules(state) && !inputs(state).equals(finished);
    }

    private static boolean hasRules(ConnectorState state) {
        RememberedRules remembered = state.privacy().remembered();
        return !remembered.equals(RememberedRules.NONE)
                || state.tables().values().stream()
                        .anyMatch(table -> table.columnSelection().remembersAnything());
    }

    private static Inputs inputs(ConnectorState state) {
        return new Inputs(
                state.privacy().remembered(),
                state.tables().values().stream().map(Purger::stage).toList());
    }

    /**
     * Purges a few tables, and returns whether work is left for the next call. Call this after the staging cleaner has
     * run.
     */
    public boolean purgeIfDue() {
        ConnectorState state = context.state().read();
        Inputs inputs = inputs(state);
        // After an upgrade, nothing is erased until the configured filters have been reviewed.
        if (inputs.equals(finished) || inputs.remembered.upgraded()) {
            return false;
        }
        SortedMap<TableId, Task> tasks = tasks(state);
        long fingerprint = Fingerprints.of(tasks.toString());
        if (isFirstCall && fingerprint == state.privacy().purged()) {
            // Nothing has changed since the last purge, but somebody may have removed a leftover by hand, so those
            // tables are checked again.
            done.putAll(tasks);
            state.privacy().leftovers().forEach(left -> done.remove(left.table()));
        }
        isFirstCall = false;
        done.keySet().retainAll(tasks.keySet());
        ColumnRules rules = ColumnRules.of(inputs.remembered);
        List<TableId> due = tasks.keySet().stream()
                .filter(table -> !requireNonNull(tasks.get(table)).equals(done.get(table))
                        && isReady(state.tables().get(table), rules.of(table)))
                .toList();
        for (TableId table : due.subList(0, Math.min(due.size(), TABLES_AT_A_TIME))) {
            Task task = requireNonNull(tasks.get(table));
            if (purge(state, table, rules.of(table), task)) {
                done.put(table, task);
            }
        }
        if (due.stream().anyMatch(table -> !requireNonNull(tasks.get(table)).equals(done.get(table)))) {
            return true;
        }
        context.state().update(current -> current.withPrivacy(privacy -> finish(privacy, tasks, fingerprint)));
        finished = inputs;
        return false;
    }

    private PrivacyState finish(PrivacyState privacy, Map<TableId, Task> tasks, long fingerprint) {
        PrivacyState present = privacy.withPurged(done.equals(tasks) ? fingerprint : 0);
        for (PrivacyState.TableProblem left : privacy.leftovers()) {
            if (!tasks.containsKey(left.table())) {
                present = present.withLeftover(left.table(), Optional.empty());
            }
        }
        return present;
    }

    private static Stage stage(TableState table) {
        return new Stage(table.generation(), table.phase(), !table.alterations().isEmpty(), table.columnSelection());
    }

    /** Returns a task for each table that has a copy and a privacy rule. */
    private SortedMap<TableId, Task> tasks(ConnectorState state) {
        RememberedRules remembered = state.privacy().remembered();
        Map<TableId, ColumnSelection> choices = state.columnSelections();
        SortedMap<TableId, Task> tasks = new TreeMap<>();
        if (!hasRules(state)) {
            return tasks;
        }
        ColumnRules rules = ColumnRules.of(remembered);
        Set<TableId> copied = destination.tables().ownedTables().keySet();
        for (TableId table : copied) {
            ColumnSelection choice = choices.getOrDefault(table, ColumnSelection.ALL);
            long rule = rules.of(table).fingerprint();
            boolean hard = deletes.of(table, remembered.hardDeletes()).strategy() == DeleteRule.Strategy.HARD;
            TableState listed = state.tables().get(table);
            if (rule != 0 || choice.remembersAnything()) {
                tasks.put(
                        table,
                        new Task(
                                choice,
                                rule,
                                rules.hasMistypedException(table, copied),
                                hard,
                                listed == null ? null : stage(listed)));
            } else if (hard) {
                tasks.put(table, new Task(ColumnSelection.ALL, 0, false, true, null));
            }
        }
        return tasks;
    }

    /**
     * Returns whether a table can be purged now. A table that is being copied must first have moved to a journal
     * without the excluded values. A snapshot replaces documents itself, so their fields wait until it is published.
     */
    private static boolean isReady(@Nullable TableState table, ColumnRule rule) {
        return table == null
                || !table.capturing()
                || (table.columnSelection().rule() == rule.fingerprint()
                        && table.alterations().isEmpty()
                        && (table.snapshot() == null
                                || table.columnSelection().excludedFields().isEmpty()));
    }

    /** Returns whether the table is done, which it also is when a problem has been recorded. */
    private boolean purge(ConnectorState state, TableId table, ColumnRule rule, Task task) {
        Optional<String> problem;
        try {
            StoredColumns stored = task.rule == 0 && !task.choice.remembersAnything()
                    ? StoredColumns.NONE
                    : destination.tables().storedColumns(table);
            RetainedValues left = new RetainedValues(
                    rule,
                    task.choice,
                    task.hasMistypedException,
                    stored,
                    paths -> destination.tables().storedFields(table, paths));
            if (!task.choice
                    .remembering(left.erasedColumns(), left.erasedFields())
                    .equals(task.choice)) {
                recordBeforeErasing(state, table, rule, stored, left);
                return false;
            }
            PurgeRequest purge =
                    new PurgeRequest(state.installation(), table, left.erasedColumns(), left.erasedFields(), task.hard);
            if (!purge.isEmpty() && !destination.admin().purge(purge)) {
                return false;
            }
            if (!left.erased().isEmpty()) {
                context.reporter()
                        .report(
                                Reporter.Level.INFO,
                                "Erased the excluded " + left.erased() + " from the copy of " + table);
            }
            problem = left.problem();
        } catch (TableException trouble) {
            problem = Optional.of(trouble.reason() + ". Mend that, and restart Merge Journal");
        }
        Optional<String> found = problem;
        context.state().update(current -> current.withPrivacy(privacy -> privacy.withLeftover(table, found)));
        return true;
    }

    /**
     * Records the columns and fields that the next call will erase. Once a column is erased, nothing else would tell
     * that the table had it, or at which position.
     */
    private void recordBeforeErasing(
            ConnectorState state, TableId table, ColumnRule rule, StoredColumns stored, RetainedValues left) {
        ColumnSelection choice = state.columnSelectionOf(table);
        boolean isCopying = Optional.ofNullable(state.tables().get(table))
                .filter(TableState::capturing)
                .isPresent();
        ColumnSelection placed = isCopying
                ? choice
                : rule.remember(
                                choice.columns().isEmpty() ? stored.published() : choice.columns(),
                                name -> ColumnSelection.isAmong(name, left.erasedColumns()),
                                choice)
                        .outdated();
        context.state()
                .update(current -> current.replaceColumnSelection(
                        table, choice, placed.remembering(left.erasedColumns(), left.erasedFields())));
    }
}
