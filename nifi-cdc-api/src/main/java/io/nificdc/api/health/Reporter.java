package io.nificdc.api.health;

/** Tells the operator. In NiFi, warnings and errors are bulletins. */
@FunctionalInterface
public interface Reporter {
    enum Level {
        INFO,
        WARNING,
        ERROR
    }

    void report(Level level, String message);
}
