package io.nificdc.core.protocol;

import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.util.HashMap;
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
    static Optional<String> unfilteredTwin(TableState table, Declaration declaration, State state) {
        return state.tables().values().stream()
                .filter(other -> table.generation().number() == 0
                        && !other.choice().excluded().isEmpty()
                        && !other.table().equals(table.table()))
                .filter(other -> table.table()
                                .name()
                                .matches("_+" + Pattern.quote(other.table().name()) + "_(gho|del|new|old)")
                        || (table.generation().addedAt() > other.generation().addedAt()
                                && declaration
                                        .schema()
                                        .names()
                                        .containsAll(other.choice().columns())))
                .findFirst()
                .map(
                        other -> "it may be a copy of " + other.table()
                                + ", which has excluded columns. To replicate it, give it an entry in Column Filter JSON, even one that excludes nothing");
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
