package io.nificdc.engine.rules;

import io.nificdc.api.model.ColumnSelection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the columns that may be excluded columns under another name, after a table has changed through DDL that the
 * connector did not see in a log.
 */
final class UnloggedColumnChanges {
    private static final int NOWHERE = -1;

    private final ColumnSelection earlier;

    /** {@code oldPlaces} has the earlier place of each current column's name, and {@code newPlaces} the reverse. */
    private final int[] oldPlaces;

    private final int[] newPlaces;

    /** For each earlier and each current place, the number of names before it that are in both lists. */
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

    /**
     * Finds the excluded columns that the current column at this place is or may be, and returns the names that caused
     * their exclusion.
     */
    Stream<String> causes(int place) {
        return IntStream.range(0, newPlaces.length)
                .filter(old -> old == oldPlaces[place] || mayHaveBecome(old, place))
                .mapToObj(
                        old -> earlier.excluded().getOrDefault(earlier.columns().get(old), List.of()))
                .flatMap(List::stream);
    }

    /**
     * Returns true if the column that was at place {@code old} may be the one that is now at {@code place}. A column
     * with a new name may be any column that has disappeared, or the one whose place it has. A column with an existing
     * name qualifies only if that name has moved to where the old column stood, counting only the names that are in
     * both lists.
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
