package io.nificdc.api.health;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** All conditions at one moment. View State, the status view, the alerts, the bulletins and ./cdc status derive from it. */
public record HealthReport(List<Condition> conditions, Instant checkedAt) {
    public static final String HEALTH_KEY = "health";
    public static final String CHECKED_KEY = "health.checked.at";
    public static final String SHARED_KEY = "health.all.tables";
    public static final String HEALTHY = "OK";

    /** Stands in View State for a number that cannot be seen. */
    public static final String UNKNOWN = "unknown";

    private static final int MOST_LINES = 20;

    public HealthReport {
        conditions = conditions.stream()
                .sorted(Comparator.comparing(Condition::kind))
                .toList();
    }

    /** What a processor leaves in its View State while it does not run. */
    public static HealthReport notRunning(String processor, Instant now) {
        return new HealthReport(List.of(unmonitored(processor)), now);
    }

    public static Condition unmonitored(String processor) {
        return Condition.of(
                Condition.Kind.UNMONITORED,
                processor
                        + " is not running, so the lag is unknown. Start it. If it is invalid, mend the parameter that its warning sign names");
    }

    public HealthReport without(AcceptedConditions accepted) {
        return new HealthReport(
                conditions.stream()
                        .filter(condition -> !accepted.has(condition))
                        .toList(),
                checkedAt);
    }

    /** For View State. */
    public Map<String, String> entries() {
        return Map.of(
                HEALTH_KEY,
                summary(conditions, Condition::text),
                CHECKED_KEY,
                checkedAt.truncatedTo(ChronoUnit.SECONDS).toString());
    }

    /** For View State: the conditions that concern every table, each after the name of its kind. */
    public String shared() {
        return conditions.stream()
                .filter(condition -> condition.table() == null)
                .limit(MOST_LINES)
                .map(condition ->
                        condition.kind() + " " + condition.withDetail(null).text())
                .collect(joining("\n"));
    }

    /** Reads what {@link #shared} has written. */
    public static List<Condition> parseShared(String shared) {
        return shared.lines()
                .map(line -> line.split(" ", 2))
                .map(words -> Condition.of(Condition.Kind.valueOf(words[0]), words[1]))
                .toList();
    }

    /** OK, or one line for each of the first conditions. */
    public static String summary(List<Condition> conditions, Function<Condition, String> line) {
        return conditions.isEmpty()
                ? HEALTHY
                : conditions.stream().limit(MOST_LINES).map(line).collect(joining("\n"))
                        + (conditions.size() > MOST_LINES
                                ? "\nThere are " + (conditions.size() - MOST_LINES) + " more conditions"
                                : "");
    }
}
