package io.nificdc.api.health;

/** Sends messages to the operator. In NiFi, warnings and errors become bulletins. */
@FunctionalInterface
public interface Reporter {
    enum Level {
        INFO,
        WARNING,
        ERROR
    }

    void report(Level level, String message);
}
