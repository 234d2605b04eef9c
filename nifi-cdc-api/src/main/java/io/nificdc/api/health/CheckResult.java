package io.nificdc.api.health;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.UnavailableException;
import java.util.List;

/** One named step of a verification. A failed one says how to mend the fault. */
public record CheckResult(String step, boolean passed, String explanation) {
    public static CheckResult passed(String step, String explanation) {
        return new CheckResult(step, true, explanation);
    }

    public static CheckResult failed(String step, String explanation) {
        return new CheckResult(step, false, explanation);
    }

    public static void requireAll(List<CheckResult> checks) {
        String faults = checks.stream()
                .filter(check -> !check.passed)
                .map(check -> check.step + ": " + check.explanation)
                .collect(joining("\n"));
        if (!faults.isEmpty()) {
            throw new UnavailableException(faults);
        }
    }
}
