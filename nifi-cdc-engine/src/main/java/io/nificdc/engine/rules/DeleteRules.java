package io.nificdc.engine.rules;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.DeleteRule.OnTruncate;
import io.nificdc.api.destination.DeleteRule.Strategy;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's settings for what happens to rows that the source has deleted. */
public final class DeleteRules {
    public static final DeleteRules DEFAULT = new DeleteRules(null, null, OnTruncate.DELETE_ROWS);
    public static final String PARAMETER = "Table Delete Strategy JSON";

    private record Setting(boolean hard, boolean optional) {}

    private final @Nullable Strategy defaultStrategy;
    private final TableRuleList<Setting> byTable;
    private final OnTruncate onTruncate;

    /**
     * Parses the parameters.
     *
     * @param defaultStrategy the strategy for tables without an entry, or null if it is not set
     * @throws IllegalArgumentException with a message for the user, if the JSON is invalid
     */
    public DeleteRules(@Nullable Strategy defaultStrategy, @Nullable String byTableJson, OnTruncate onTruncate) {
        this.defaultStrategy = defaultStrategy;
        this.byTable = new TableRuleList<>(byTableJson, List.of("strategy", "optional"), DeleteRules::setting);
        this.onTruncate = onTruncate;
    }

    private static Setting setting(JsonEntry entry) {
        return new Setting(
                entry.isSecondOf("strategy", "Soft", "Hard")
                        .orElseThrow(() -> new IllegalArgumentException("give a strategy: Soft or Hard")),
                entry.flag("optional").orElse(false));
    }

    public OnTruncate onTruncate() {
        return onTruncate;
    }

    public DeleteRule of(TableId table, HardDeletes remembered) {
        return new DeleteRule(isHard(table, remembered) ? Strategy.HARD : Strategy.SOFT, onTruncate);
    }

    private boolean isHard(TableId table, HardDeletes remembered) {
        TableRuleList.Entry<Setting> entry = byTable.find(table).orElse(null);
        if (entry == null ? defaultStrategy == Strategy.HARD : entry.value().hard()) {
            return true;
        }
        int exactness = entry == null ? -1 : entry.selector().exactness();
        boolean wasHard = (entry == null && defaultStrategy == null && remembered.byDefault())
                || remembered.entries().stream()
                        .anyMatch(hard -> hard.selects(table)
                                && hard.exactness() >= exactness
                                && byTable.selectors().noneMatch(hard::equals));
        return wasHard && !remembered.softened().contains(table);
    }

    /** Returns the Hard deletes to remember once these settings have been applied to the given tables. */
    public HardDeletes plus(HardDeletes earlier, Collection<TableId> tables) {
        Set<TableSelector> entries = new LinkedHashSet<>(earlier.entries());
        byTable.selectors().forEach(entries::remove);
        byTable.entries().stream()
                .filter(entry -> entry.value().hard())
                .forEach(entry -> entries.add(entry.selector()));
        boolean byDefault = defaultStrategy == null ? earlier.byDefault() : defaultStrategy == Strategy.HARD;
        List<TableId> softened = Stream.concat(earlier.softened().stream(), tables.stream())
                .distinct()
                .filter(table -> (byDefault || entries.stream().anyMatch(hard -> hard.selects(table)))
                        && !isHard(table, earlier))
                .sorted()
                .toList();
        return new HardDeletes(byDefault, List.copyOf(entries), softened);
    }

    /** Returns warnings about Hard deletes that continue although the parameters no longer ask for them. */
    public Stream<String> warnOfRemembered(HardDeletes present) {
        Set<TableSelector> configured = byTable.selectors().collect(toSet());
        String lost = present.entries().stream()
                .filter(entry -> !configured.contains(entry))
                .map(TableSelector::toString)
                .collect(joining(", "));
        return Stream.concat(
                defaultStrategy == null && present.byDefault()
                        ? Stream.of(
                                "Delete Strategy is empty, so deletes stay Hard. To keep deleted rows, set it to Soft.")
                        : Stream.empty(),
                lost.isEmpty()
                        ? Stream.empty()
                        : Stream.of("Deletes stay Hard for " + lost + ", which " + PARAMETER
                                + " no longer has. To keep deleted rows, give such an entry the strategy Soft."));
    }

    /**
     * Checks the configuration for entries that match no table, and for copies that are about to lose their deleted
     * rows.
     */
    public List<CheckResult> check(Collection<TableId> listed, Set<TableId> copied, HardDeletes remembered) {
        List<CheckResult> checks = new ArrayList<>();
        warnOfUnused(listed, () -> copied).ifPresent(problem -> checks.add(CheckResult.failed("Rules", problem)));
        String hardened = copied.stream()
                .filter(table -> isHard(table, remembered) && !DEFAULT.isHard(table, remembered))
                .map(TableId::toString)
                .collect(joining(", "));
        if (!hardened.isEmpty()) {
            checks.add(CheckResult.passed(
                    "Hard deletes",
                    "The next merge will erase the rows that are flagged as deleted from the copies and archives of "
                            + hardened + "."));
        }
        return checks;
    }

    /**
     * Returns a warning about entries that match no table. A deselected table that still has a copy counts as a match.
     */
    public Optional<String> warnOfUnused(Collection<TableId> listed, Supplier<Set<TableId>> copied) {
        List<TableSelector> unlisted = byTable.entries().stream()
                .filter(entry -> !entry.value().optional() && listed.stream().noneMatch(entry.selector()::selects))
                .map(TableRuleList.Entry::selector)
                .toList();
        return unlisted.isEmpty()
                ? Optional.empty()
                : TableRuleList.warnOfUnused(PARAMETER, unlisted.stream(), copied.get())
                        .map(warning -> warning + " Correct each, or give it \"optional\": true.");
    }
}
