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
        /** The user has yet to say. */
        OPEN,
        /** An included list may have a slip in the name of this very column. */
        DOUBTFUL
    }

    /** An active entry beats a removed one, and then the more exact one wins. In a tie, the values are kept. */
    private static final Comparator<Filter> WEIGHT = Comparator.comparing(Filter::isActive)
            .thenComparingInt(filter -> filter.selector().exactness())
            .thenComparing(filter -> Boolean.FALSE.equals(filter.purge()));

    Decision decide(String storedName) {
        String name = presentName(storedName);
        Boolean purge = decidingFilter(name).map(Filter::purge).orElse(null);
        if (purge == null) {
            return erasesUnasked(name) ? Decision.ERASE : Decision.OPEN;
        }
        return !purge ? Decision.KEEP : mayBeMeantAsIncluded(name) ? Decision.DOUBTFUL : Decision.ERASE;
    }

    /** A column may have been renamed at the source just as it was excluded, so that the copy has it under its old name. */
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
     * An entry decides for what it excludes, and one that excludes nothing decides for its whole table. A column that is only
     * remembered or held back has no such entry, so any entry for just its table decides.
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
        return candidates.filter(filter -> filter.purge() != null).max(WEIGHT);
    }

    /** Erasing cannot be undone, so only a new exclusion by name does it unasked, and only where nothing speaks against it. */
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
