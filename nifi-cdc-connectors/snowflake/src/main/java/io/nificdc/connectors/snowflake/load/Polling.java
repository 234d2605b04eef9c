package io.nificdc.connectors.snowflake.load;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.time.Instant;

/** Waits for Snowflake to finish something. */
final class Polling {
    @FunctionalInterface
    interface Question {
        boolean isDone() throws SQLException;
    }

    private Polling() {}

    /** False if the deadline came first. */
    static boolean until(Instant deadline, Duration longestPause, Question question) throws SQLException {
        RetryPolicy<Boolean> untilDone = RetryPolicy.<Boolean>builder()
                .handleIf((done, failure) ->
                        Boolean.FALSE.equals(done) && Instant.now().isBefore(deadline))
                .withBackoff(Duration.ofMillis(50), longestPause)
                .withMaxRetries(-1)
                .build();
        try {
            return Failsafe.with(untilDone).get(question::isDone);
        } catch (FailsafeException e) {
            throw e.getCause() instanceof SQLException failure ? failure : new SQLTransientException(e.getMessage(), e);
        }
    }
}
