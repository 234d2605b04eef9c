package io.nificdc.engine.state;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** One durable map that changes by compare-and-set. */
@FunctionalInterface
public interface StateStorage {
    Version read() throws IOException;

    /** For how long after a write a power cut can still undo it. */
    default Duration syncDelay() {
        return Duration.ZERO;
    }

    interface Version {
        Map<String, String> entries();

        /** False if the map has changed since this version was read. After an exception the outcome is unknown. */
        boolean replaceWith(Map<String, String> entries) throws IOException;
    }
}
