package io.nificdc.core.model;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** One named step of a verification. A failed one says how to mend the fault. */
public record Check(String step, boolean passed, String explanation) {
    public static Check passed(String step, String explanation) {
        return new Check(step, true, explanation);
    }

    public static Check failed(String step, String explanation) {
        return new Check(step, false, explanation);
    }

    public static void requireAll(List<Check> checks) {
        String faults = checks.stream()
                .filter(check -> !check.passed)
                .map(check -> check.step + ": " + check.explanation)
                .collect(joining("\n"));
        if (!faults.isEmpty()) {
            throw new UnavailableException(faults);
        }
    }
}
