package io.nificdc.api.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One action of a foreign key that the source carries out without logging the child's rows. Part of the stored format.
 *
 * @param matches how the source compares each column with the parent's
 * @param version differs between two looks at the source's keys, as the action may not have existed between them
 */
public record Cascade(
        TableId parent,
        List<String> parentColumns,
        TableId child,
        List<String> columns,
        List<Match> matches,
        Trigger trigger,
        Effect effect,
        long version) {
    /** The state keeps warnings as text, and this one is known by its beginning. */
    private static final String HIDDEN = "cascades that pass through ";

    /** What happens to the parent's row. An update counts only if it changes a referenced column. */
    public enum Trigger {
        DELETE,
        UPDATE
    }

    /** What happens to the child's rows. An update hands down the columns that have changed. */
    public enum Effect {
        DELETE,
        SET_NULL,
        UPDATE
    }

    /** For which values a destination can compare as the source does. */
    public enum Match {
        ALL,
        /** Text that does not end with a space. */
        UNPADDED,
        /** Printable ASCII that does not end with a space. */
        ASCII,
        /** The same, where letter case does not count. */
        ASCII_IN_ANY_CASE,
        NONE;

        public boolean needsAscii() {
            return this == ASCII || this == ASCII_IN_ANY_CASE;
        }
    }

    /**
     * The part of the log in which a cascade has been set off.
     *
     * @param direct whether the parent's changes were logged. Otherwise they come from another cascade
     */
    public record Span(Cascade cascade, boolean direct, long first, long last) {
        /** The spans with this one among them, joined with any of the same cascade. */
        public List<Span> addTo(List<Span> spans) {
            List<Span> all = new ArrayList<>();
            Span joined = this;
            for (Span other : spans) {
                if (other.cascade.equals(cascade) && other.direct == direct) {
                    joined = new Span(cascade, direct, Math.min(first, other.first), Math.max(last, other.last));
                } else {
                    all.add(other);
                }
            }
            all.add(joined);
            return List.copyOf(all);
        }

        public boolean overlaps(long after, long upTo) {
            return last > after && first <= upTo;
        }
    }

    /** Why a child is compared instead, given the obstacle. */
    public static SuspectedDrift driftBecause(String obstacle) {
        return SuspectedDrift.missedChanges("a foreign key may have changed its rows, and " + obstacle);
    }

    /** The warning for a child of a table whose own foreign keys the login may not see. */
    public static String hiddenKeysWarning(TableId parent, String remedy) {
        return HIDDEN + parent + " are missed, as the login may not see its foreign keys. " + remedy;
    }

    /** Picks that warning out of a table's. */
    public static Optional<String> findHiddenKeysWarning(List<String> warnings) {
        return warnings.stream().filter(warning -> warning.startsWith(HIDDEN)).findAny();
    }

    /** Tells its keys from those of other cascades in the child's journal. */
    public long number() {
        return Math.floorMod(
                Fingerprints.of(
                        List.of(parent, parentColumns, columns, trigger, effect).toString()),
                Ordinals.CASCADE_NUMBERS);
    }
}
