package io.nificdc.api.destination;

import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.TableId;
import java.util.Map;

/** For a destination with a status view. */
public interface StatusSink {
    /** Stands for the view of a destination that has none. */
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

    /** What the last {@link #write} of each table said to be wrong with its copy, if anything. */
    Map<TableId, KnownDefects> knownDefects();
}
