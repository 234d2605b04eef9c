package io.nificdc.engine.state;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** A durable map that changes by compare-and-set. In NiFi it is the Table State Store. */
@FunctionalInterface
public interface StateStorage {
    Version read() throws IOException;

    /** Returns for how long after a write a power cut can still undo that write. */
    default Duration syncDelay() {
        return Duration.ZERO;
    }

    interface Version {
        Map<String, String> entries();

        /**
         * Replaces the map, or returns false if it has changed since this version was read. After an exception the
         * outcome is unknown.
         */
        boolean replaceWith(Map<String, String> entries) throws IOException;
    }
}
