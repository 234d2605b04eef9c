package io.nificdc.engine.rules;

import java.util.List;
import java.util.stream.Stream;

/** The filters that select one table. Their exclusions add up. */
record TableFilters(List<Filter> all) {
    Stream<Filter> active() {
        return all.stream().filter(Filter::isActive);
    }

    /** Returns the active filters that exclude a name and that no release overrules. */
    Stream<Filter> excluding(String name) {
        return active().filter(filter -> filter.excludes(name) && !isOverruled(filter, name));
    }

    /** A release overrules a less exact entry. It overrules an equally exact one unless that excludes by name. */
    private boolean isOverruled(Filter exclusion, String name) {
        int needed = exclusion.selector().exactness() + (exclusion.excludesByName(name) ? 1 : 0);
        return all.stream()
                .anyMatch(filter -> filter.releases(name) && filter.selector().exactness() >= needed);
    }

    Stream<Filter> removedExcluding(String name) {
        return all.stream().filter(filter -> !filter.isActive() && filter.excludes(name));
    }

    /** Returns the filters that exclude a name, active ones first. */
    Stream<Filter> causes(String name) {
        return Stream.concat(excluding(name), removedExcluding(name));
    }

    boolean releases(String name) {
        return all.stream().anyMatch(filter -> filter.releases(name));
    }

    /** Returns true if the user lists a name in order to have it copied. */
    boolean letsIn(String name) {
        return excluding(name).findAny().isEmpty()
                && (releases(name) || active().anyMatch(filter -> filter.includes(name)));
    }
}
