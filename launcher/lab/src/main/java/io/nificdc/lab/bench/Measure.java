package io.nificdc.lab.bench;

/** What {@code ./cdc bench} can measure. Each makes its own tables. */
public enum Measure {
    SNAPSHOT,
    BACKLOG,
    TRANSACTIONS,
    LATENCY,
    SNOWFLAKE,
    SCALE,
    TABLES,
    IDLE,
    VERIFY,
    MONGODB_SNAPSHOT,
    MONGODB_STREAM,
    POSTGRESQL_SNAPSHOT,
    POSTGRESQL_BACKLOG,
    KAFKA;

    public Result take(BenchEnvironment lab) throws Exception {
        return switch (this) {
            case SNAPSHOT -> MySqlBenchmarks.snapshot(lab);
            case BACKLOG -> MySqlBenchmarks.backlog(lab);
            case TRANSACTIONS -> MySqlBenchmarks.transactions(lab);
            case LATENCY -> Latency.ofOneTable(lab);
            case SNOWFLAKE -> MySqlBenchmarks.snowflake(lab);
            case SCALE -> Footprint.atScale(lab);
            case TABLES -> Latency.ofManyTables(lab);
            case IDLE -> Footprint.idle(lab);
            case VERIFY -> MySqlBenchmarks.verify(lab);
            case MONGODB_SNAPSHOT -> MongoBenchmarks.snapshot(lab);
            case MONGODB_STREAM -> MongoBenchmarks.stream(lab);
            case POSTGRESQL_SNAPSHOT -> PostgresBenchmarks.snapshot(lab);
            case POSTGRESQL_BACKLOG -> PostgresBenchmarks.backlog(lab);
            case KAFKA -> KafkaBenchmark.backlog(lab);
        };
    }
}
