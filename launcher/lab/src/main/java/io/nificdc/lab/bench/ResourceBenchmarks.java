package io.nificdc.lab.bench;

import io.nificdc.flows.nifi.LocalNiFi;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Measures the time, CPU and memory that the connector needs for ten times the work, and when it is idle. */
final class ResourceBenchmarks {
    private static final String[] SMALL_HEAP = {"-Xms512m", "-Xmx512m"};
    private static final int FACTOR = 10;
    private static final String HEAP = "MB heap";
    private static final int HEAP_NOISE = 20;

    /** This is the default of DuckDB Memory Limit. No other memory may grow with the work. */
    private static final int DUCKDB_LIMIT = 1024;

    private static final String SHARE = "% of a core";
    private static final String BARE = "Bare NiFi";
    private static final String EXCESS = "The difference";

    private ResourceBenchmarks() {}

    static BenchResult atScale(BenchEnvironment bench) throws Exception {
        int rows = bench.settings.rows();
        BenchResult result = new BenchResult("%,d rows and as many changes, in a 512 MB heap", FACTOR * rows);
        loadAndCatchUp(bench, result, rows);
        loadAndCatchUp(bench, result, FACTOR * rows);
        for (String work : List.of("Snapshot", "Backlog")) {
            result.atMost(
                    work + ", in times that of a tenth",
                    result.median(subject(work, FACTOR * rows), Units.SECONDS)
                            / result.median(subject(work, rows), Units.SECONDS),
                    12);
            result.atMost(
                    work + ", MB more in the heap than for a tenth",
                    result.median(subject(work, FACTOR * rows), HEAP) - result.median(subject(work, rows), HEAP),
                    HEAP_NOISE);
            result.atMost(
                    work + ", MB more at the peak than for a tenth",
                    result.median(subject(work, FACTOR * rows), Units.PEAK)
                            - result.median(subject(work, rows), Units.PEAK),
                    DUCKDB_LIMIT);
        }
        return result;
    }

    private static void loadAndCatchUp(BenchEnvironment bench, BenchResult result, int rows) throws Exception {
        List<Orders> table = List.of(bench.newOrders(rows));
        OrdersDigest digest = OrdersDigest.inSource(bench.mysql, table);
        for (int round = 0; round < bench.settings.rounds(); round++) {
            try (TimedFlow nifiCdc = bench.install(SMALL_HEAP)) {
                add(result, subject("Snapshot", rows), nifiCdc.load(1), nifiCdc.liveHeap());
            }
            digest.requireIn(bench.duckDb, table);
        }
        bench.saveState();
        String end = bench.write(rows / Orders.CHANGES, table.getFirst()::nextTransaction);
        digest = OrdersDigest.inSource(bench.mysql, table);
        for (int round = 0; round < bench.settings.rounds(); round++) {
            try (TimedFlow nifiCdc = bench.resume(bench.mysql, SMALL_HEAP)) {
                add(result, subject("Backlog", rows), nifiCdc.catchUp(end), nifiCdc.liveHeap());
            }
            digest.requireIn(bench.duckDb, table);
        }
    }

    private static String subject(String work, int rows) {
        return work + " of " + BenchResult.format(rows);
    }

    private static void add(BenchResult result, String subject, ResourceUsage usage, double heap) {
        result.add(
                subject,
                Map.of(
                        Units.SECONDS,
                        usage.seconds(),
                        Units.CPU,
                        usage.cpuSeconds(),
                        Units.PEAK,
                        usage.peakMegabytes(),
                        HEAP,
                        heap));
    }

    /**
     * Runs a bare NiFi beside one with the flow. Both settle for half of the time, and are measured for the other
     * half.
     */
    static BenchResult idle(BenchEnvironment bench) throws Exception {
        BenchResult result = new BenchResult("Idle");
        List<Orders> table = List.of(bench.newOrders(Orders.CHANGES));
        Duration half = bench.settings.traffic().dividedBy(2);
        for (int round = 0; round < bench.settings.rounds(); round++) {
            try (LocalNiFi bare = new LocalNiFi(bench.folder.resolve("bare"), 0, LocalNiFi.OnStart.STAY_STOPPED);
                    TimedFlow nifiCdc = bench.install()) {
                bare.api();
                nifiCdc.load(1);
                Thread.sleep(half);
                List<Double> cores = TimedFlow.coresInUse(List.of(bare.process(), nifiCdc.process()), half);
                result.add(BARE, Map.of(SHARE, 100 * cores.getFirst()));
                result.add(BaselineComparison.NIFI_CDC, Map.of(SHARE, 100 * cores.getLast()));
                result.add(EXCESS, Map.of(SHARE, 100 * (cores.getLast() - cores.getFirst())));
            }
            OrdersDigest.inSource(bench.mysql, table).requireIn(bench.duckDb, table);
        }
        result.atMost("Per cent of a core above a bare NiFi", result.median(EXCESS, SHARE), 2);
        return result;
    }
}
