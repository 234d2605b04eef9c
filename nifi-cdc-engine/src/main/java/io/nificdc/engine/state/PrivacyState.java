package io.nificdc.engine.state;

import io.nificdc.api.model.TableId;
import io.nificdc.engine.rules.RememberedRules;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The state's part in keeping data out of the destination.
 *
 * @param recalled whether what the destination remembers has been read. Nothing is copied before that
 * @param remembered its tables are those that are off the list. The others have their choice in their own state
 * @param ruleProblems for each parameter, the entries that fit nothing
 * @param purged stands for the rules and tables that the destination was last purged for
 */
public record PrivacyState(
        boolean recalled,
        RememberedRules remembered,
        Map<String, List<String>> ruleProblems,
        List<TableProblem> leftovers,
        long purged) {
    static final PrivacyState UNKNOWN = new PrivacyState(false, RememberedRules.NONE, Map.of(), List.of(), 0);

    /** Says that the destination holds something of a table that it should not. The table may be off the list. */
    public record TableProblem(TableId table, String problem) {}

    public PrivacyState withRemembered(RememberedRules present) {
        return new PrivacyState(recalled, present, ruleProblems, leftovers, purged);
    }

    PrivacyState recall(RememberedRules stored) {
        return new PrivacyState(true, stored, ruleProblems, leftovers, purged);
    }

    public PrivacyState withRuleProblems(String parameter, List<String> problems) {
        Map<String, List<String>> all = new TreeMap<>(ruleProblems);
        all.put(parameter, problems);
        all.values().removeIf(List::isEmpty);
        return new PrivacyState(recalled, remembered, all, leftovers, purged);
    }

    public PrivacyState withLeftover(TableId table, Optional<String> problem) {
        List<TableProblem> all = Stream.concat(
                        leftovers.stream().filter(old -> !old.table.equals(table)),
                        problem.map(text -> new TableProblem(table, text)).stream())
                .sorted(Comparator.comparing(TableProblem::table))
                .toList();
        return new PrivacyState(recalled, remembered, ruleProblems, all, purged);
    }

    public PrivacyState withPurged(long fingerprint) {
        return new PrivacyState(recalled, remembered, ruleProblems, leftovers, fingerprint);
    }

    public Optional<String> leftover(TableId table) {
        return leftovers.stream()
                .filter(left -> left.table.equals(table))
                .map(TableProblem::problem)
                .findAny();
    }

    /** All that needs an operator, in whole sentences. */
    public List<String> problems() {
        return Stream.concat(
                        ruleProblems.values().stream().flatMap(List::stream),
                        leftovers.stream().map(left -> "Table " + left.table + ": " + left.problem))
                .toList();
    }
}
