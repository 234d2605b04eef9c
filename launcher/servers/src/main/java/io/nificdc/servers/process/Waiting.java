package io.nificdc.servers.process;

import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition. */
public final class Waiting {
    private Waiting() {}

    public static void until(String what, Duration patience, Callable<Boolean> condition) {
        boolean isMet;
        try {
            isMet = Polling.until(patience, Backoff.fixed(Duration.ofMillis(100)), condition::call);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException("Waiting for " + what + " has failed: " + e.getMessage(), e);
        }
        if (!isMet) {
            throw new IllegalStateException("Gave up waiting for " + what + " after " + patience.toSeconds() + " s");
        }
    }
}
