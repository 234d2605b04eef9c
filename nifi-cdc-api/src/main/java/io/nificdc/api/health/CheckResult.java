package io.nificdc.api.health;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.UnavailableException;
import java.util.List;

/** The result of one step of a configuration check. The explanation of a failed step says how to fix it. */
public record CheckResult(String step, boolean passed, String explanation) {
    public static CheckResult passed(String step, String explanation) {
        return new CheckResult(step, true, explanation);
    }

    public static CheckResult failed(String step, String explanation) {
        return new CheckResult(step, false, explanation);
    }

    /** Throws an {@link UnavailableException} that lists the failed steps, if there are any. */
    public static void requireAll(List<CheckResult> checks) {
        String failures = checks.stream()
                .filter(check -> !check.passed)
                .map(check -> check.step + ": " + check.explanation)
                .collect(joining("\n"));
        if (!failures.isEmpty()) {
            throw new UnavailableException(failures);
        }
    }
}
