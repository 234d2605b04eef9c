package io.nificdc.lab.bench;

import io.nificdc.standin.Latency;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Measures lag, load times and cost against the stand-in's model of Snowflake's delays. The delays decide these
 * figures, so each is measured once.
 */
final class WarehouseBenchmarks {
    private static final int ROWS_PER_TABLE = 100;
    private static final String MODELLED = ", with modelled delays";

    /** The default of Minimum Merge Interval for Snowflake. */
    private static final Duration DEFAULT_INTERVAL = Duration.ofMinutes(5);

    private WarehouseBenchmarks() {}

    static BenchResult hundredTables(BenchEnvironment bench) throws Exception {
        BenchResult result = new BenchResult("100 busy tables in Snowflake" + MODELLED);
        try (WarehouseRun run = loadedWithoutDelays(bench, 100, Duration.ZERO)) {
            double lag = run.worstLagOver(10);
            // The first two merges after a quiet spell may come before all tables have changed.
            List<Double> statements = IntStream.range(3, run.merges.size())
                    .mapToObj(i -> (double) (run.merges.get(i).usage().statements()
                            - run.merges.get(i - 1).usage().statements()))
                    .toList();
            run.requireEqual();
            result.atMost(
                    "Statements in a merge",
                    result.withKey(
                            "statements100", BenchResult.spread(statements).median()),
                    115);
            result.atMost("Seconds of the worst lag", result.withKey("lag100Seconds", lag), 60);
        }
        return result;
    }

    static BenchResult firstLoad(BenchEnvironment bench) throws Exception {
        BenchResult result = new BenchResult("The first load of 1,000 small tables into Snowflake" + MODELLED);
        try (WarehouseRun run =
                new WarehouseRun(bench, smallTables(bench, 1000), bench.settings.latency(), Duration.ZERO)) {
            double firstLoad = result.withKey("firstLoad1000Seconds", run.firstLoad());
            result.add("First load", Map.of(Units.SECONDS, firstLoad, "statements", (double)
                    run.standIn.usage().statements()));
            run.requireEqual();
            result.atMost("Seconds for the first load", firstLoad, 600);
        }
        return result;
    }

    static BenchResult thousandTables(BenchEnvironment bench) throws Exception {
        BenchResult result = new BenchResult("1,000 busy tables in Snowflake" + MODELLED);
        try (WarehouseRun run = loadedWithoutDelays(bench, 1000, Duration.ZERO)) {
            double lag = result.withKey("lag1000Seconds", run.worstLagOver(4));
            result.add("Worst lag", Map.of(Units.SECONDS, lag));
            run.requireEqual();
            double logins = result.withKey("restartLogins", (double) run.loginsAtRestart());
            run.requireEqual();
            result.atMost("Seconds of the worst lag", lag, 360);
            result.atMost("Logins at a restart", logins, 10);
        }
        return result;
    }

    static BenchResult rates(BenchEnvironment bench) throws Exception {
        int rows = 2 * bench.settings.rows();
        BenchResult result =
                new BenchResult("A snapshot of %,d rows and as many changes into Snowflake" + MODELLED, rows);
        for (Latency latency : List.of(Latency.NONE, bench.settings.latency())) {
            String delays = latency.isNone() ? " without delays" : "";
            Orders table = bench.newOrders(rows);
            try (WarehouseRun run = new WarehouseRun(bench, List.of(table), latency, Duration.ZERO)) {
                result.add("Snapshot" + delays, Map.of(Units.RATE, steadyRate(run, rows)));
                run.firstLoad();
                run.flow.stop();
                bench.write(rows / Orders.CHANGES, table::nextTransaction);
                result.add("Changes" + delays, Map.of(Units.RATE, steadyRate(run, rows)));
                run.requireEqual();
            }
        }
        for (String work : List.of("Changes", "Snapshot")) {
            double share = result.median(work, Units.RATE) / result.median(work + " without delays", Units.RATE);
            result.atLeast(
                    work + ", as a share of the rate without delays",
                    result.withKey(work.toLowerCase(Locale.ROOT) + "Share", share),
                    0.8);
        }
        return result;
    }

    /**
     * Starts the flow, and returns the rows a second that the stand-in commits from 25% to 60% of them. The clock stops
     * that early so that the connector is still sending, with as much on its way as when the clock started.
     */
    private static double steadyRate(WarehouseRun run, int rows) {
        long before = run.standIn.usage().loadedRows();
        run.flow.start();
        run.flow.await("the first rows", () -> run.standIn.usage().loadedRows() >= before + rows * 0.25);
        long began = System.nanoTime();
        long counted = run.standIn.usage().loadedRows();
        run.flow.await("most rows", () -> run.standIn.usage().loadedRows() >= before + rows * 0.6);
        return (run.standIn.usage().loadedRows() - counted) * 1e9 / (System.nanoTime() - began);
    }

    /** An X-Small warehouse costs one credit an hour. This measures one whole cycle, from a merge of all tables to the next. */
    static BenchResult credits(BenchEnvironment bench) throws Exception {
        BenchResult result = new BenchResult("The cost of 100 busy tables in Snowflake" + MODELLED);
        try (WarehouseRun run = loadedWithoutDelays(bench, 100, DEFAULT_INTERVAL)) {
            result.add("Worst lag", Map.of(Units.SECONDS, run.worstLagOver(3)));
            WarehouseRun.MergeStart from = run.merges.get(1);
            WarehouseRun.MergeStart to = run.merges.get(2);
            double billedShare =
                    (double) to.usage().billed().minus(from.usage().billed()).toMillis()
                            / Duration.between(from.at(), to.at()).toMillis();
            run.flow.setParameters(Map.of(WarehouseRun.MERGE_INTERVAL, "0 sec"));
            run.requireEqual();
            result.atMost("Credits a day", result.withKey("creditsPerDay", 24 * billedShare), 8);
        }
        return result;
    }

    private static WarehouseRun loadedWithoutDelays(BenchEnvironment bench, int tables, Duration mergeInterval)
            throws Exception {
        WarehouseRun run = new WarehouseRun(bench, smallTables(bench, tables), Latency.NONE, mergeInterval);
        run.firstLoad();
        run.flow.awaitIdle();
        run.standIn.settings.latency = bench.settings.latency();
        return run;
    }

    private static List<Orders> smallTables(BenchEnvironment bench, int count) throws SQLException {
        Orders.reset(bench.mysql);
        List<Orders> tables = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            tables.add(Orders.load(bench.mysql, "orders_" + i, ROWS_PER_TABLE));
        }
        return tables;
    }
}
