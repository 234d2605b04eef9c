package io.nificdc.services.api;

import io.nificdc.api.health.Reporter;
import org.apache.nifi.logging.ComponentLog;

/** Reports to the operator through a component's log, where warnings and errors become bulletins. */
public final class Bulletins {
    private Bulletins() {}

    public static Reporter of(ComponentLog log) {
        return (level, message) -> {
            switch (level) {
                case INFO -> log.info("{}", message);
                case WARNING -> log.warn("{}", message);
                case ERROR -> log.error("{}", message);
            }
        };
    }
}
