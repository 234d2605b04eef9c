package io.nificdc.core.protocol;

import io.nificdc.core.model.ColumnChoice;
import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.SourceTable;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a NEW table may have to wait for, so that no excluded column gets out. */
final class FilterGate {
    /** A table's declaration, and the log's end just after it was read. */
    private record Sighting(Declaration declaration, Position logEnd) {}

    private final Source source;

    private final Map<Generation, Sighting> sightings = new HashMap<>();

    FilterGate(Source source) {
        this.source = source;
    }

    /** A filter goes by its table's name, so a renamed table, or one that a migration tool fills, would have none. */
    static Optional<String> unfilteredTwin(TableState table, SourceTable described, State state) {
        return state.tables().values().stream()
                .filter(other ->
                        table.generation().number() == 0 && !other.table().equals(table.table()))
                .flatMap(other -> sharedWith(other, table, described)
                        .map(what -> "it may be a copy of " + other.table() + ", which has excluded "
                                + what.toLowerCase(Locale.ROOT) + "s. To replicate it, give it an entry in " + what
                                + " Filter JSON, even one that excludes nothing")
                        .stream())
                .findFirst();
    }

    /** The kind of filter that keeps out of the other table what this one seems to have too. */
    private static Optional<String> sharedWith(TableState other, TableState table, SourceTable described) {
        ColumnChoice choice = other.choice();
        boolean isLater = table.generation().addedAt() > other.generation().addedAt();
        if (!choice.excluded().isEmpty()
                && (table.table()
                                .name()
                                .matches("_+" + Pattern.quote(other.table().name()) + "_(gho|del|new|old)")
                        || (isLater && described.declaration().schema().names().containsAll(choice.columns())))) {
            return Optional.of("Column");
        }
        return isLater && !choice.excludedFields().isEmpty() && described.showsAnyOf(choice.excludedFields())
                ? Optional.of("Field")
                : Optional.empty();
    }

    /**
     * Whether the table's choice of columns has followed all DDL up to this declaration. Until then an excluded column may
     * be there under a name that the log has yet to tell.
     */
    boolean hasChoiceFor(TableState table, Declaration declaration, State state) {
        Sighting earlier = sightings.remove(table.generation());
        if (table.choice().excluded().isEmpty() || (earlier != null && earlier.declaration.equals(declaration))) {
            return true;
        }
        sightings.put(table.generation(), new Sighting(declaration, LogEnd.of(source, state)));
        return false;
    }

    boolean awaitsReader(TableState table, State state) {
        Sighting sighting = sightings.get(table.generation());
        return sighting != null
                && sighting.logEnd.timeline().equals(state.timeline())
                && sighting.logEnd.isAfter(state.checkpoint());
    }
}
