package io.nificdc.standin;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;

/** Runs a limited number of statements at once, suspends when idle, and counts the time that would be billed. This class is thread-safe. */
final class VirtualWarehouse {
    private static final int MAX_CONCURRENCY = 8;

    /** AUTO_SUSPEND is 60 seconds. Snowflake checks it about every 30, which adds 15 on average. */
    private static final Duration SUSPENDS_AFTER = Duration.ofSeconds(75);

    @FunctionalInterface
    interface Statement {
        StatementResult run() throws SQLException;
    }

    private final Settings settings;
    private final Semaphore slots = new Semaphore(MAX_CONCURRENCY, /* fair= */ true);
    private int running;
    private int wakeUps;
    private long resumedNanos;
    private Instant suspendsAt = Instant.EPOCH;
    private Instant billedUpTo = Instant.EPOCH;
    private Duration billed = Duration.ZERO;

    VirtualWarehouse(Settings settings) {
        this.settings = settings;
    }

    StatementResult run(Statement statement) throws SQLException {
        if (!settings.has(Settings.Grant.USAGE_ON_WAREHOUSE) || !settings.autoResume) {
            throw new SnowflakeError(606, "57P03", "No active warehouse selected in the current session.");
        }
        slots.acquireUninterruptibly();
        try {
            Latency.await(begin(), settings.latency.of(Latency.Step.WAREHOUSE_RESUME));
            return statement.run();
        } finally {
            end();
            slots.release();
        }
    }

    /** Returns when the warehouse last began to resume. */
    private synchronized long begin() {
        Instant now = bill();
        if (running++ == 0 && now.isAfter(suspendsAt)) {
            wakeUps++;
            resumedNanos = System.nanoTime();
        }
        return resumedNanos;
    }

    private synchronized void end() {
        suspendsAt = bill().plus(settings.latency.scale(SUSPENDS_AFTER));
        running--;
    }

    /** Adds the time that the warehouse has been up since the last call, and returns the present time. */
    private Instant bill() {
        Instant now = settings.clock.instant();
        Instant upUntil = running > 0 || now.isBefore(suspendsAt) ? now : suspendsAt;
        if (upUntil.isAfter(billedUpTo)) {
            billed = billed.plus(Duration.between(billedUpTo, upUntil));
        }
        billedUpTo = now;
        return now;
    }

    synchronized Duration billed() {
        bill();
        return billed;
    }

    synchronized int wakeUps() {
        return wakeUps;
    }
}
