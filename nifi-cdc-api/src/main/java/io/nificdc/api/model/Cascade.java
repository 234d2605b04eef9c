package io.nificdc.api.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One action of a foreign key that the source carries out without logging the changes of the child's rows. This record
 * is part of the stored format.
 *
 * @param columns the child's columns that refer to {@code parentColumns}
 * @param matches how the source compares each of those columns with the parent's
 * @param version differs between two queries of the source's foreign keys, because the action may not have existed
 *     between them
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
    /** The state keeps warnings as plain text, so the warning about hidden keys is recognised by this prefix. */
    private static final String HIDDEN_KEYS_PREFIX = "cascades that pass through ";

    /** What happens to the parent's row. An update counts only if it changes a referenced column. */
    public enum Trigger {
        DELETE,
        UPDATE
    }

    /** What happens to the child's rows. An update passes on the values of the columns that have changed. */
    public enum Effect {
        DELETE,
        SET_NULL,
        UPDATE
    }

    /** The values for which a destination's comparison gives the same result as the source's. */
    public enum Match {
        ALL,
        /** Text that does not end with a space. */
        UNPADDED,
        /** Printable ASCII that does not end with a space. */
        ASCII,
        /** Printable ASCII that does not end with a space, compared without regard to letter case. */
        ASCII_IN_ANY_CASE,
        NONE;

        public boolean needsAscii() {
            return this == ASCII || this == ASCII_IN_ANY_CASE;
        }
    }

    /**
     * The range of the log in which a cascade has been triggered.
     *
     * @param direct true if the parent's changes were logged, and false if they come from another cascade
     * @param first the offset of the first trigger
     * @param last the offset of the last trigger
     */
    public record Span(Cascade cascade, boolean direct, long first, long last) {
        /** Returns the given spans plus this one, which is joined with any span of the same cascade. */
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

    /** Returns the drift to suspect in a child table when an obstacle keeps a cascade from being carried out. */
    public static SuspectedDrift driftBecause(String obstacle) {
        return SuspectedDrift.missedChanges("a foreign key may have changed its rows, and " + obstacle);
    }

    /** Returns the warning for the child of a table whose own foreign keys the login may not see. */
    public static String hiddenKeysWarning(TableId parent, String remedy) {
        return HIDDEN_KEYS_PREFIX + parent + " are missed, as the login may not see its foreign keys. " + remedy;
    }

    /** Finds the {@link #hiddenKeysWarning} among a table's warnings. */
    public static Optional<String> findHiddenKeysWarning(List<String> warnings) {
        return warnings.stream()
                .filter(warning -> warning.startsWith(HIDDEN_KEYS_PREFIX))
                .findAny();
    }

    /** Returns the number that separates this cascade's parent keys from those of others in the child's journal. */
    public long number() {
        // Journals store the number, so the names are spelled out.
        String when = switch (trigger) {
            case DELETE -> "DELETE";
            case UPDATE -> "UPDATE";
        };
        String what = switch (effect) {
            case DELETE -> "DELETE";
            case SET_NULL -> "SET_NULL";
            case UPDATE -> "UPDATE";
        };
        return Math.floorMod(
                Fingerprints.of(
                        List.of(parent, parentColumns, columns, when, what).toString()),
                Ordinals.CASCADE_NUMBERS);
    }
}
