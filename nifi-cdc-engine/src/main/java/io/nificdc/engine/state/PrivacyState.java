package io.nificdc.engine.state;

import io.nificdc.api.health.Condition;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.rules.RememberedRules;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The part of the state that keeps excluded data out of the destination.
 *
 * @param rulesRestored whether the rules that the destination remembers have been read. Nothing is copied before that
 * @param remembered the remembered rules. They list only deselected tables, since a selected table has its column
 *     selection in its {@link TableState}
 * @param ruleProblems for each parameter, messages about the entries that match nothing
 * @param leftovers the tables of which the destination holds values that it should not
 * @param purged the fingerprint of the rules and tables for which the destination was last purged
 */
public record PrivacyState(
        boolean rulesRestored,
        RememberedRules remembered,
        Map<String, List<String>> ruleProblems,
        List<TableProblem> leftovers,
        long purged) {
    static final PrivacyState UNKNOWN = new PrivacyState(false, RememberedRules.NONE, Map.of(), List.of(), 0);

    /** Says that the destination holds values of a table that it should not. The table may be deselected. */
    public record TableProblem(TableId table, String problem) {}

    public PrivacyState withRemembered(RememberedRules present) {
        return new PrivacyState(rulesRestored, present, ruleProblems, leftovers, purged);
    }

    PrivacyState restoreRules(RememberedRules stored) {
        return new PrivacyState(true, stored, ruleProblems, leftovers, purged);
    }

    public PrivacyState withRuleProblems(String parameter, List<String> problems) {
        Map<String, List<String>> all = new TreeMap<>(ruleProblems);
        all.put(parameter, problems);
        all.values().removeIf(List::isEmpty);
        return new PrivacyState(rulesRestored, remembered, all, leftovers, purged);
    }

    public PrivacyState withLeftover(TableId table, Optional<String> problem) {
        List<TableProblem> all = Stream.concat(
                        leftovers.stream().filter(old -> !old.table.equals(table)),
                        problem.map(text -> new TableProblem(table, text)).stream())
                .sorted(Comparator.comparing(TableProblem::table))
                .toList();
        return new PrivacyState(rulesRestored, remembered, ruleProblems, all, purged);
    }

    public PrivacyState withPurged(long fingerprint) {
        return new PrivacyState(rulesRestored, remembered, ruleProblems, leftovers, fingerprint);
    }

    public Optional<String> leftover(TableId table) {
        return leftovers.stream()
                .filter(left -> left.table.equals(table))
                .map(TableProblem::problem)
                .findAny();
    }

    /** Returns a condition for each privacy problem that needs an operator. */
    List<Condition> conditions() {
        Stream<Condition> ofRules = ruleProblems.values().stream()
                .flatMap(List::stream)
                .map(problem -> Condition.of(Condition.Kind.PRIVACY, problem));
        Stream<Condition> ofTables = leftovers.stream()
                .map(left ->
                        Condition.of(Condition.Kind.PRIVACY, left.table, "Table " + left.table + ": " + left.problem));
        return Stream.concat(ofRules, ofTables).toList();
    }

    /** Returns the message of each privacy problem that needs an operator. */
    public List<String> problems() {
        return conditions().stream().map(Condition::message).toList();
    }
}
