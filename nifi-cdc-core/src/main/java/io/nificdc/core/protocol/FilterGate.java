package io.nificdc.core.protocol;

import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.util.HashMap;
import java.util.Map;

/** Has a NEW table with excluded columns wait until the reader has followed its DDL. */
final class FilterGate {
    /** A table's declaration, and the log's end just after it was read. */
    private record Sighting(Declaration declaration, Position logEnd) {}

    private final Source source;

    private final Map<Generation, Sighting> sightings = new HashMap<>();

    FilterGate(Source source) {
        this.source = source;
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
