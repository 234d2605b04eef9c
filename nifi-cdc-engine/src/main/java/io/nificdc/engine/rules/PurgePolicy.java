package io.nificdc.engine.rules;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.support.SimilarNames;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides what becomes of the values that the destination holds of one table's excluded columns or fields. */
record PurgePolicy(
        TableFilters filters, ColumnSelection columnSelection, StoredColumns stored, boolean hasMistypedException) {
    enum Decision {
        ERASE,
        KEEP,
        /** The user has not yet said whether to erase the values. */
        UNDECIDED,
        /** The column may be excluded only because its name is mistyped in an {@code included} list. */
        POSSIBLE_TYPO
    }

    /**
     * Ranks filters: an active entry beats a removed one, then the more exact one wins, and a tie keeps the values.
     */
    private static final Comparator<Filter> PRECEDENCE = Comparator.comparing(Filter::isActive)
            .thenComparingInt(filter -> filter.selector().exactness())
            .thenComparing(filter -> Boolean.FALSE.equals(filter.purge()));

    Decision decide(String storedName) {
        String name = presentName(storedName);
        Boolean purge = decidingFilter(name).map(Filter::purge).orElse(null);
        if (purge == null) {
            return erasesUnasked(name) ? Decision.ERASE : Decision.UNDECIDED;
        }
        return !purge ? Decision.KEEP : mayBeMeantAsIncluded(name) ? Decision.POSSIBLE_TYPO : Decision.ERASE;
    }

    /**
     * Returns a stored column's current name. A column may have been renamed at the source just as it was excluded, so
     * that the copy has it under its old name.
     */
    private String presentName(String storedName) {
        return filters.causes(storedName).findAny().isPresent()
                ? storedName
                : columnSelection.excluded().entrySet().stream()
                        .filter(column -> ColumnSelection.isAmong(storedName, column.getValue())
                                && filters.causes(column.getKey()).findAny().isPresent())
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElse(storedName);
    }

    /**
     * Finds the entry whose {@code purge} applies to a name. An entry decides for what it excludes, and an entry that
     * excludes nothing decides for its whole table. A column that is only remembered or held back has no such entry,
     * so any entry for just its table decides.
     */
    private Optional<Filter> decidingFilter(String name) {
        Stream<Filter> own =
                Stream.concat(filters.causes(name), filters.active().filter(filter -> !filter.excludesAnything()));
        Stream<Filter> ofTable = filters.active()
                .filter(filter -> filter.selector().namesOneTable()
                        && filters.excluding(name).findAny().isEmpty());
        return strongest(own).or(() -> strongest(ofTable));
    }

    private static Optional<Filter> strongest(Stream<Filter> candidates) {
        return candidates.filter(filter -> filter.purge() != null).max(PRECEDENCE);
    }

    /**
     * Returns true if values are erased although no entry has {@code purge}. Erasing cannot be undone, so this takes a
     * new exclusion by name, and no sign that the user wants the values kept.
     */
    private boolean erasesUnasked(String name) {
        boolean wasToBeKept = filters.all().stream()
                .anyMatch(filter -> Boolean.FALSE.equals(filter.purge()) && !filter.excludesAnything());
        boolean mayBeMeantAsReleased = filters.active()
                .flatMap(filter -> filter.released().stream())
                .anyMatch(typed -> isUnknown(typed)
                        && !ColumnSelection.isSame(typed, name)
                        && SimilarNames.isNearMiss(typed, name));
        return filters.causes(name)
                        .anyMatch(filter ->
                                filter.excludesByName(name) && !filter.kind().isAmong(name, filter.beforeUpgrade()))
                && !stored.key().contains(name)
                && !(wasToBeKept || mayBeMeantAsReleased || hasMistypedException);
    }

    private boolean mayBeMeantAsIncluded(String name) {
        return filters.causes(name).noneMatch(filter -> filter.excludesExplicitly(name))
                && filters.excluding(name)
                        .anyMatch(filter -> filter.included().stream()
                                .filter(this::isUnknown)
                                .anyMatch(typed -> SimilarNames.isNearMiss(typed, name)
                                        || (filter.selector().namesOneTable() && !columnSelection.remembers(name))));
    }

    private boolean isUnknown(String typed) {
        return !ColumnSelection.isAmong(typed, stored.names())
                && !ColumnSelection.isAmong(typed, columnSelection.columns());
    }
}
