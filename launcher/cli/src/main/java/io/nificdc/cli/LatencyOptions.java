package io.nificdc.cli;

import io.nificdc.standin.Latency;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that give the Snowflake stand-in the delays of a real account. */
final class LatencyOptions {
    enum Profile {
        NONE,
        CLOUD
    }

    @Option(
            names = "--latency",
            description = "For the stand-in: none, the default, or cloud for the modelled delays of a real account.")
    private String profile = Profile.NONE.name();

    @Option(
            names = "--latency-factor",
            paramLabel = "F",
            description = "Multiplies the delays of --latency cloud, such as 0.05. By default 1.")
    private double factor = 1;

    /** Returns the stand-in's delays, or empty if the destination is DuckDB. */
    Optional<Latency> ofStandIn(LocalDestination destination) {
        boolean isCloud = EnumOption.parse("--latency", Profile.class, profile, "none or cloud") == Profile.CLOUD;
        if (isCloud && destination != LocalDestination.SNOWFLAKE_STAND_IN) {
            throw new IllegalArgumentException("--latency cloud needs --destination snowflake-stand-in.");
        }
        if (!isCloud && factor != 1) {
            throw new IllegalArgumentException("--latency-factor needs --latency cloud.");
        }
        return destination == LocalDestination.DUCKDB
                ? Optional.empty()
                : Optional.of(isCloud ? withFactor(factor) : Latency.NONE);
    }

    static Latency withFactor(double factor) {
        if (!(factor >= 0.001 && factor <= 10)) {
            throw new IllegalArgumentException("--latency-factor must be from 0.001 to 10.");
        }
        return new Latency(factor);
    }
}
