package io.nificdc.api.health;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reason why a connector is not healthy.
 *
 * @param table the affected table, or null if the condition concerns every table
 * @param message what is wrong and what to do. It must stay the same while the condition lasts, because each change
 *     rewrites the status view
 * @param detail text that may differ at each check, such as a count or a driver's error. The status view leaves it out
 */
public record Condition(
        Kind kind,
        @Nullable TableId table,
        String message,
        @Nullable String detail) {

    /** The kinds of condition, most urgent first. The status view and Accepted Conditions use these names. */
    public enum Kind {
        STREAM_FAILED(Counter.STREAM_FAILED, Reporter.Level.ERROR),
        TABLE_FAILED(Counter.FAILED, Reporter.Level.ERROR),
        SOURCE_UNREAD(Counter.STREAM_SILENT, Reporter.Level.WARNING),
        MERGES_FAILING(Counter.MERGES_FAILING, Reporter.Level.WARNING),
        SNAPSHOTS_FAILING(Counter.SNAPSHOTS_FAILING, Reporter.Level.WARNING),
        UNMONITORED(Counter.BEHIND, Reporter.Level.WARNING),
        RETENTION_AT_RISK(Counter.RETENTION_AT_RISK, Reporter.Level.WARNING),
        PRIVACY(Counter.PRIVACY_PROBLEMS, Reporter.Level.WARNING),
        NOT_REPLICATED(Counter.INCOMPLETE, Reporter.Level.ERROR),
        DIFFERENT(Counter.DIFFERENT, Reporter.Level.WARNING),
        FROZEN(Counter.INCOMPLETE, Reporter.Level.WARNING),
        PARTIAL(Counter.INCOMPLETE, Reporter.Level.WARNING),
        VALUES_NULLED(Counter.INCOMPLETE, Reporter.Level.WARNING),
        LAGGING(Counter.BEHIND, Reporter.Level.WARNING),
        /** Work such as a snapshot is under way. This condition ends by itself, so it raises no bulletin. */
        CATCHING_UP(Counter.BEHIND, Reporter.Level.INFO),
        /** The table was dropped or deselected on purpose, so only its own row of the status view shows this. */
        STOPPED(Counter.INCOMPLETE, Reporter.Level.INFO);

        public final Counter counter;
        public final Reporter.Level level;

        Kind(Counter counter, Reporter.Level level) {
            this.counter = counter;
            this.level = level;
        }

        /** Returns true if this kind reports a problem, as opposed to work that is under way. */
        public boolean isProblem() {
            return level != Reporter.Level.INFO;
        }
    }

    public static Condition of(Kind kind, String message) {
        return new Condition(kind, null, message, null);
    }

    public static Condition of(Kind kind, TableId table, String message) {
        return new Condition(kind, table, message, null);
    }

    /** Returns the distinct names of the conditions' kinds, separated by commas, or null if there are none. */
    public static @Nullable String names(List<Condition> conditions) {
        return conditions.isEmpty()
                ? null
                : conditions.stream()
                        .map(condition -> condition.kind.name())
                        .distinct()
                        .collect(joining(", "));
    }

    public Condition withDetail(@Nullable String text) {
        return new Condition(kind, table, message, text);
    }

    /** Returns the message and the detail as one line. */
    public String text() {
        return (detail == null ? message : message + ": " + detail).replaceAll("\\R", " ");
    }
}
