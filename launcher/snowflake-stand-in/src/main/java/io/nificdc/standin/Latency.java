package io.nificdc.standin;

import java.time.Duration;

/**
 * The delays that the stand-in adds to imitate a real account. They are a model, made of a few published reports and
 * of assumptions, and none was measured on Snowflake.
 *
 * @param factor multiplies every delay, so that tests can shrink them
 */
public record Latency(double factor) {
    public static final Latency NONE = new Latency(0);
    public static final Latency CLOUD = new Latency(1);

    /** The steps that take time, each with its seconds at a factor of 1. */
    public enum Step {
        LOGIN(0.5),
        /** BEGIN, DESCRIBE, SHOW and the other statements that need no warehouse. */
        METADATA(0.1),
        COMMIT_OR_DDL(0.3),
        SELECT(0.3),
        FURTHER_TABLE_IN_SELECT(0.02),
        /** INSERT, UPDATE, DELETE and COPY. */
        DML(0.6),
        MERGE(1),
        MERGED_ROW(22e-6),
        WAREHOUSE_RESUME(2),
        CHANNEL_OPEN(0.3),
        APPEND_OR_STATUS(0.05),
        STREAMING_COMMIT(6.5);

        public final double seconds;

        Step(double seconds) {
            this.seconds = seconds;
        }
    }

    public boolean isNone() {
        return factor == 0;
    }

    Duration of(Step step) {
        return of(step, 1);
    }

    Duration of(Step step, long times) {
        return Duration.ofNanos((long) (step.seconds * times * factor * 1e9));
    }

    /** Shrinks a period of the account, such as the warehouse's idle minute. Without delays, periods keep their length. */
    public Duration scale(Duration period) {
        return isNone() ? period : Duration.ofNanos((long) (period.toNanos() * factor));
    }

    /** Sleeps until a delay has passed since {@link System#nanoTime} was read, so the stand-in's own work counts towards it. */
    static void await(long beganNanos, Duration delay) {
        try {
            Thread.sleep(delay.minusNanos(System.nanoTime() - beganNanos));
        } catch (InterruptedException e) {
            throw SnowflakeError.stopping();
        }
    }

    void await(Step step) {
        await(System.nanoTime(), of(step));
    }
}
