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
    private record Observation(SourceTableSchema sourceSchema, Position logEnd) {}

    private final Source source;

    private final Map<Generation, Observation> observations = new HashMap<>();

    public FilterGate(Source source) {
        this.source = source;
    }

    /**
     * Returns whether the table's column selection reflects all DDL up to this schema. If that is not known yet, the
     * table waits for the reader to reach the present end of the log, and is then described again.
     */
    public boolean isSelectionCurrent(TableState table, SourceTableSchema sourceSchema, ConnectorState state) {
        Observation earlier = observations.remove(table.generation());
        if (table.columnSelection().excluded().isEmpty()
                || (earlier != null && earlier.sourceSchema.equals(sourceSchema))) {
            return true;
        }
        observations.put(table.generation(), new Observation(sourceSchema, LogEnd.of(source, state)));
        return false;
    }

    public boolean awaitsReader(TableState table, ConnectorState state) {
        Observation observation = observations.get(table.generation());
        return observation != null
                && observation.logEnd.timeline().equals(state.timeline())
                && observation.logEnd.isAfter(state.checkpoint());
    }
}
