package io.nificdc.engine.privacy;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.source.Source;
import io.nificdc.engine.runtime.LogEnd;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TableState;
import java.util.HashMap;
import java.util.Map;

/** Has a NEW table with excluded columns wait until the reader has followed its DDL. */
public final class FilterGate {
    /** A table's declaration, and the log's end just after it was read. */
    private record Sighting(SourceTableSchema declaration, Position logEnd) {}

    private final Source source;

    private final Map<Generation, Sighting> sightings = new HashMap<>();

    public FilterGate(Source source) {
        this.source = source;
    }

    /**
     * Whether the table's choice of columns has followed all DDL up to this declaration. Until then an excluded column may
     * be there under a name that the log has yet to tell.
     */
    public boolean hasChoiceFor(TableState table, SourceTableSchema declaration, ConnectorState state) {
        Sighting earlier = sightings.remove(table.generation());
        if (table.columnSelection().excluded().isEmpty()
                || (earlier != null && earlier.declaration.equals(declaration))) {
            return true;
        }
        sightings.put(table.generation(), new Sighting(declaration, LogEnd.of(source, state)));
        return false;
    }

    public boolean awaitsReader(TableState table, ConnectorState state) {
        Sighting sighting = sightings.get(table.generation());
        return sighting != null
                && sighting.logEnd.timeline().equals(state.timeline())
                && sighting.logEnd.isAfter(state.checkpoint());
    }
}
