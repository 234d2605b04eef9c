package io.nificdc.api.health;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSelection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The permanent conditions that the operator has accepted, and that no longer count against health. */
public final class AcceptedConditions {
    public static final String PARAMETER = "Accepted Conditions";
    public static final AcceptedConditions NONE = new AcceptedConditions(Set.of());

    private static final List<Condition.Kind> KINDS =
            List.of(Condition.Kind.PARTIAL, Condition.Kind.FROZEN, Condition.Kind.VALUES_NULLED);

    /** One accepted kind of condition. An entry without a table applies to all tables. */
    private record Entry(Condition.Kind kind, @Nullable TableId table) {}

    private final Set<Entry> entries;

    private AcceptedConditions(Set<Entry> entries) {
        this.entries = entries;
    }

    /**
     * Parses the parameter. Throws {@link IllegalArgumentException}, with a message for the user, if it is invalid.
     */
    public static AcceptedConditions parse(@Nullable String typed) {
        return new AcceptedConditions(
                TableSelection.entries(typed).map(AcceptedConditions::entry).collect(toSet()));
    }

    private static Entry entry(String typed) {
        String[] words = typed.split("[\\s:]+", 2);
        Condition.Kind kind = KINDS.stream()
                .filter(known -> known.name().equalsIgnoreCase(words[0]))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(words[0] + " is not one of " + KINDS
                        + ". Write a condition and a table, such as PARTIAL shop.orders, with commas between entries"));
        return new Entry(
                kind,
                words.length == 1 || words[1].isBlank()
                        ? null
                        : TableSelection.parseNames(words[1]).getFirst());
    }

    /** Returns the sentence that tells the user how to accept one condition. */
    public static String advice(Condition.Kind kind, TableId table) {
        return "To accept this, add " + kind + " " + TableSelection.asTyped(table) + " to " + PARAMETER;
    }

    boolean has(Condition condition) {
        return condition.kind() == Condition.Kind.STOPPED
                || entries.contains(new Entry(condition.kind(), null))
                || entries.contains(new Entry(condition.kind(), condition.table()));
    }
}
