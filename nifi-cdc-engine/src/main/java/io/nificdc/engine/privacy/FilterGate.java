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

/**
 * Makes a NEW table with excluded columns wait until the reader has followed its DDL. Until then, an excluded column
 * may exist under a new name that only the log can reveal.
 */
public final class FilterGate {
    /** A table's schema, and the end of the log just after the table was described. */
    private record Sighting(SourceTableSchema declaration, Position logEnd) {}

    private final Source source;

    private final Map<Generation, Sighting> sightings = new HashMap<>();

    public FilterGate(Source source) {
        this.source = source;
    }

    /**
     * Returns whether the table's column selection reflects all DDL up to this schema. If that is not known yet, the
     * table waits for the reader to reach the present end of the log, and is then described again.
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
