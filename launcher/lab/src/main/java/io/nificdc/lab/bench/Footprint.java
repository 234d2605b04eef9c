package io.nificdc.lab.bench;

import io.nificdc.flows.nifi.LocalNiFi;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What the connector takes with ten times the work, and with none. */
final class Footprint {
    private static final String[] SMALL_HEAP = {"-Xms512m", "-Xmx512m"};
    private static final int FACTOR = 10;
    private static final String HEAP = "MB heap";
    private static final int HEAP_NOISE = 20;

    /** The default of DuckDB Memory Limit. Nothing else may grow with the work. */
    private static final int DUCKDB_LIMIT = 1024;

    private static final String SHARE = "% of a core";
    private static final String BARE = "Bare NiFi";
    private static final String EXCESS = "The difference";

    private Footprint() {}

    static Result atScale(BenchEnvironment lab) throws Exception {
        int rows = lab.settings.rows();
        Result result = new Result("%,d rows and as many changes, in a 512 MB heap", FACTOR * rows);
        loadAndCatchUp(lab, result, rows);
        loadAndCatchUp(lab, result, FACTOR * rows);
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

    private static void loadAndCatchUp(BenchEnvironment lab, Result result, int rows) throws Exception {
        List<Orders> table = List.of(lab.newOrders(rows));
        Digest digest = Digest.inSource(lab.mysql, table);
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (Deployment ours = lab.install(SMALL_HEAP)) {
                add(result, subject("Snapshot", rows), ours.load(1), ours.liveHeap());
            }
            digest.requireIn(lab.duckDb, table);
        }
        lab.keep();
        String end = lab.write(rows / Orders.CHANGES, table.getFirst()::nextTransaction);
        digest = Digest.inSource(lab.mysql, table);
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (Deployment ours = lab.resume(lab.mysql, SMALL_HEAP)) {
                add(result, subject("Backlog", rows), ours.catchUp(end), ours.liveHeap());
            }
            digest.requireIn(lab.duckDb, table);
        }
    }

    private static String subject(String work, int rows) {
        return work + " of " + Result.print(rows);
    }

    private static void add(Result result, String subject, Usage usage, double heap) {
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

    /** The two run side by side, and are left alone for as long as they are then measured. */
    static Result idle(BenchEnvironment lab) throws Exception {
        Result result = new Result("Idle");
        List<Orders> table = List.of(lab.newOrders(Orders.CHANGES));
        Duration half = lab.settings.traffic().dividedBy(2);
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (LocalNiFi bare = new LocalNiFi(lab.folder.resolve("bare"), 0, LocalNiFi.OnStart.STAY_STOPPED);
                    Deployment ours = lab.install()) {
                bare.api();
                ours.load(1);
                Thread.sleep(half);
                List<Double> cores = Deployment.coresInUse(List.of(bare.process(), ours.process()), half);
                result.add(BARE, Map.of(SHARE, 100 * cores.getFirst()));
                result.add(MySqlBenchmarks.OURS, Map.of(SHARE, 100 * cores.getLast()));
                result.add(EXCESS, Map.of(SHARE, 100 * (cores.getLast() - cores.getFirst())));
            }
            Digest.inSource(lab.mysql, table).requireIn(lab.duckDb, table);
        }
        result.atMost("Per cent of a core above a bare NiFi", result.median(EXCESS, SHARE), 2);
        return result;
    }
}
