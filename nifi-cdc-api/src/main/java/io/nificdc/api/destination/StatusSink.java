package io.nificdc.api.destination;

import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.TableId;
import java.util.Map;

/** The optional part of a destination that has a status view, in which users can query each table's health. */
public interface StatusSink {
    /** Stands in for a destination without a status view. */
    StatusSink NONE = new StatusSink() {
        @Override
        public void write(StatusUpdate status) {}

        @Override
        public Map<TableId, KnownDefects> knownDefects() {
            return Map.of();
        }
    };
    /** Writes to the status view, unless another installation has taken over. */
    void write(StatusUpdate status);

    /**
     * Returns the defects that the last {@link #write} of each table recorded. A connector that takes over inherits
     * them.
     */
    Map<TableId, KnownDefects> knownDefects();
}
