package io.nificdc.servers.process;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition. */
public final class Waiting {
    private Waiting() {}

    public static void until(String what, Duration patience, Callable<Boolean> condition) {
        RetryPolicy<Boolean> polling = RetryPolicy.<Boolean>builder()
                .handleIf((met, failure) -> Boolean.FALSE.equals(met))
                .withDelay(Duration.ofMillis(100))
                .withMaxDuration(patience)
                .withMaxRetries(-1)
                .build();
        if (!Failsafe.with(polling).get(condition::call)) {
            throw new IllegalStateException("Gave up waiting for " + what + " after " + patience.toSeconds() + " s");
        }
    }
}
