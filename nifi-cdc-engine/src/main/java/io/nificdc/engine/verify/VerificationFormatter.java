package io.nificdc.engine.verify;

import static java.util.Objects.requireNonNull;

import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateSizeLimit;
import io.nificdc.engine.state.TableState;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Describes the progress and the results of Verify Tables for people. */
public final class VerificationFormatter {
    private static final String RUN_KEY = "#run";

    private VerificationFormatter() {}

    /** Returns the processor's View State: an entry for each table, and one for the run. */
    public static Map<String, String> entries(ConnectorState state) {
        Map<String, String> entries = new TreeMap<>();
        state.tables().forEach((name, table) -> entries.put(StateSizeLimit.key(name), describe(table)));
        entries.put(RUN_KEY, progress(state));
        return entries;
    }

    public static String progress(ConnectorState state) {
        long pending = state.tables().values().stream()
                .filter(VerificationRuns::isPending)
                .count();
        long read = state.tables().values().stream()
                .mapToLong(VerificationFormatter::rowsRead)
                .sum();
        return pending == 0
                ? "IDLE"
                : String.format(
                        Locale.ROOT,
                        "RUNNING: %,d of %,d tables done, %,d rows read",
                        state.tables().size() - pending,
                        state.tables().size(),
                        read);
    }

    private static long rowsRead(TableState table) {
        VerificationState.Attempt attempt = table.verification().attempt();
        VerificationResult comparisonResult = table.verification().lastResult();
        return attempt != null
                ? attempt.progress().rows()
                : comparisonResult != null && !VerificationRuns.isPending(table) ? comparisonResult.compared() : 0;
    }

    private static String describe(TableState table) {
        VerificationState verification = table.verification();
        VerificationState.Attempt attempt = verification.attempt();
        String last = Objects.toString(verification.lastResult(), "NEVER checked");
        if (attempt != null) {
            return last
                    + String.format(
                            Locale.ROOT,
                            "; now %,d rows are read",
                            attempt.progress().rows())
                    + (attempt.progress().end() == null ? "" : ", and wait for a merge");
        }
        return last
                + (VerificationRuns.isPending(table)
                        ? "; it waits for its turn"
                        : verification.driftOffset() != 0
                                ? "; another is due, as "
                                        + requireNonNull(verification.drift()).reason()
                                : "");
    }
}
