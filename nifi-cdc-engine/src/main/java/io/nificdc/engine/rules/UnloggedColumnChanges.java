package io.nificdc.engine.rules;

import io.nificdc.api.model.ColumnSelection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells which of a table's columns may be excluded ones, if the table has changed in ways that no log has told. */
final class UnloggedColumnChanges {
    private static final int NOWHERE = -1;

    private final ColumnSelection earlier;

    /** For each present column, the place that its name had, and the other way round. */
    private final int[] oldPlaces;

    private final int[] newPlaces;

    /** For each place then and now, how many of the names before it are in both lists. */
    private final int[] oldRanks;

    private final int[] newRanks;

    private final boolean hasNewNames;

    UnloggedColumnChanges(ColumnSelection earlier, List<String> present) {
        this.earlier = earlier;
        oldPlaces = places(present, earlier.columns());
        newPlaces = places(earlier.columns(), present);
        oldRanks = ranks(newPlaces);
        newRanks = ranks(oldPlaces);
        hasNewNames = IntStream.of(oldPlaces).anyMatch(place -> place == NOWHERE);
    }

    private static int[] places(List<String> names, List<String> order) {
        return names.stream()
                .mapToInt(name -> order.contains(name)
                        ? order.indexOf(name)
                        : IntStream.range(0, order.size())
                                .filter(place -> ColumnSelection.isSame(name, order.get(place)))
                                .findFirst()
                                .orElse(NOWHERE))
                .toArray();
    }

    private static int[] ranks(int[] placesInOtherList) {
        int[] ranks = new int[placesInOtherList.length];
        for (int place = 1; place < ranks.length; place++) {
            ranks[place] = ranks[place - 1] + (placesInOtherList[place - 1] == NOWHERE ? 0 : 1);
        }
        return ranks;
    }

    /** Finds the excluded columns that the present column in this place is, or may be, and gives the names for which they were excluded. */
    Stream<String> causes(int place) {
        return IntStream.range(0, newPlaces.length)
                .filter(old -> old == oldPlaces[place] || mayHaveBecome(old, place))
                .mapToObj(
                        old -> earlier.excluded().getOrDefault(earlier.columns().get(old), List.of()))
                .flatMap(List::stream);
    }

    /**
     * Whether the column that was in one place may be the one that is now in another. If that has a new name, it may be
     * any column that has gone, or the one whose place it has. If it has an old name, that name must have moved to where the
     * first column stood, counting only the names that are in both lists.
     */
    private boolean mayHaveBecome(int old, int place) {
        int namesake = oldPlaces[place];
        if (namesake == NOWHERE) {
            return place == old || newPlaces[old] == NOWHERE;
        }
        if (newPlaces[old] != NOWHERE) {
            return newRanks[place] == oldRanks[old] && newRanks[newPlaces[old]] == oldRanks[namesake];
        }
        boolean hasMovedThere =
                newRanks[place] != oldRanks[namesake] && newRanks[place] == oldRanks[old] - (namesake < old ? 1 : 0);
        // The column that had this name may be there under a new one.
        return hasMovedThere || (place == old && hasNewNames);
    }
}
