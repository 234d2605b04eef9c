package io.nificdc.api.error;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs why something failed. Drivers and parsers quote passwords and row values in their messages, so the log gets the
 * classes and the stack traces of a failure and its causes, and only those messages that the JVM has written.
 */
public final class ErrorLog {
    private static final Duration BETWEEN_REPEATS = Duration.ofMinutes(10);
    private static final Map<String, Instant> LOGGED_AT = new ConcurrentHashMap<>();

    private ErrorLog() {}

    /**
     * Logs a failure as a warning. Repeats within ten minutes are logged at DEBUG, so retries do not flood the log.
     */
    public static void log(Class<?> owner, String event, Throwable failure) {
        Instant now = Instant.now();
        LOGGED_AT.values().removeIf(then -> then.plus(BETWEEN_REPEATS).isBefore(now));
        Throwable safe = withoutValues(failure);
        boolean isNew = LOGGED_AT.putIfAbsent(owner.getName() + origins(safe), now) == null;
        Logger log = LoggerFactory.getLogger(owner);
        log.atLevel(isNew ? Level.WARN : Level.DEBUG).setCause(safe).log("{}", event);
    }

    /** Logs a failure, and returns a description of it that is safe to show to the operator. */
    public static String explain(Class<?> owner, String event, Throwable failure) {
        log(owner, event, failure);
        return failure instanceof UnavailableException
                ? String.valueOf(failure.getMessage())
                : "Unexpected error: " + describe(failure) + ". NiFi's log has its stack trace";
    }

    /** Returns a copy of a failure that is safe to log. */
    public static Throwable withoutValues(Throwable failure) {
        return copy(failure, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static Throwable copy(Throwable failure, Set<Throwable> seen) {
        seen.add(failure);
        Throwable cause = failure.getCause();
        Throwable copy =
                new Redacted(describe(failure), cause == null || seen.contains(cause) ? null : copy(cause, seen));
        copy.setStackTrace(failure.getStackTrace());
        for (Throwable suppressed : failure.getSuppressed()) {
            if (!seen.contains(suppressed)) {
                copy.addSuppressed(copy(suppressed, seen));
            }
        }
        return copy;
    }

    private static String describe(Throwable failure) {
        boolean isOfJvm = failure instanceof NullPointerException
                || failure instanceof ClassCastException
                || failure instanceof NoClassDefFoundError
                || failure instanceof VirtualMachineError;
        return isOfJvm ? failure.toString() : failure.getClass().getName();
    }

    private static String origins(@Nullable Throwable failure) {
        if (failure == null) {
            return "";
        }
        List<StackTraceElement> top =
                Arrays.stream(failure.getStackTrace()).limit(3).toList();
        return failure.toString() + top + origins(failure.getCause());
    }

    private static final class Redacted extends Exception {
        private static final long serialVersionUID = 1L;

        Redacted(String description, @Nullable Throwable cause) {
            super(description, cause);
        }
    }
}
