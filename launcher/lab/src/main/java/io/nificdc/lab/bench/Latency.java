package io.nificdc.lab.bench;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.process.Waiting;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;

/** How long a commit takes to become visible, under steady traffic. */
final class Latency {
    private static final int CHANGES_PER_SECOND = 5000;
    private static final int TABLES = 1000;
    private static final int BUSY_TABLES = 20;
    private static final String VISIBLE = "Commit to visible";
    private static final String FIRST_LOAD = "First load";
    private static final String KEPT = "changes/s";
    private static final String P99 = "s at p99";

    private Latency() {}

    static Result ofOneTable(BenchEnvironment lab) throws Exception {
        Result result = new Result("Latency at %,d changes/s", CHANGES_PER_SECOND);
        List<Orders> table = List.of(lab.newOrders(lab.settings.rows()));
        run(lab, result, table, table);
        result.atMost("Seconds at p99", result.median(VISIBLE, P99), 2);
        return result;
    }

    static Result ofManyTables(BenchEnvironment lab) throws Exception {
        Result result =
                new Result("%,d tables, %d of them busy with %,d changes/s", TABLES, BUSY_TABLES, CHANGES_PER_SECOND);
        Orders.startAfresh(lab.mysql);
        List<Orders> tables = new ArrayList<>();
        for (int i = 0; i < TABLES; i++) {
            tables.add(Orders.load(
                    lab.mysql, "orders_" + i, lab.settings.rows() / (i < BUSY_TABLES ? BUSY_TABLES : TABLES)));
        }
        run(lab, result, tables, tables.subList(0, BUSY_TABLES));
        result.atMost("Seconds for the first load", result.median(FIRST_LOAD, Units.SECONDS), 180);
        result.atMost("Seconds at p99", result.median(VISIBLE, P99), 5);
        return result;
    }

    private static void run(BenchEnvironment lab, Result result, List<Orders> tables, List<Orders> busy)
            throws Exception {
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (Deployment ours = lab.install()) {
                Usage load = ours.load(tables.size());
                result.add(FIRST_LOAD, Map.of(Units.SECONDS, load.seconds(), Units.CPU, load.cpuSeconds()));
                ours.awaitQuiet();
                result.add(VISIBLE, underTraffic(lab, ours, busy));
            }
            Digest.inSource(lab.mysql, tables).requireIn(lab.duckDb, tables);
        }
        result.atLeast(
                "Changes a second that the source took", result.median(VISIBLE, KEPT), 0.98 * CHANGES_PER_SECOND);
    }

    /** View State is asked and not the file, so each sample is late by up to one look. */
    private static Map<String, Double> underTraffic(BenchEnvironment lab, Deployment ours, List<Orders> busy)
            throws Exception {
        Queue<Instant> unseen = new ConcurrentLinkedQueue<>();
        List<Double> waits = new ArrayList<>();
        double cpuBefore = Usage.cpuSeconds(ours.process());
        FutureTask<Double> traffic = new FutureTask<>(() -> write(lab, busy, unseen));
        Thread.ofPlatform().daemon().start(traffic);
        Waiting.until("the traffic to be merged", lab.settings.traffic().plusMinutes(10), () -> {
            boolean isLast = traffic.isDone() && ours.hasMerged(lab.mysql.endOfLog());
            Instant merged = isLast ? Instant.MAX : ours.mergedUpTo();
            Instant now = Instant.now();
            while (!unseen.isEmpty() && unseen.element().isBefore(merged)) {
                waits.add(Duration.between(unseen.remove(), now).toMillis() / 1e3);
            }
            return isLast;
        });
        Collections.sort(waits);
        return Map.of(
                KEPT,
                traffic.get(),
                "s at p50",
                waits.get(waits.size() / 2),
                P99,
                waits.get(waits.size() * 99 / 100),
                "s at most",
                waits.getLast(),
                Units.CPU,
                Usage.cpuSeconds(ours.process()) - cpuBefore);
    }

    /** Notes the time before each transaction, and returns the rate that it kept. */
    private static double write(BenchEnvironment lab, List<Orders> busy, Queue<Instant> began)
            throws SQLException, InterruptedException {
        long transactions = lab.settings.traffic().toSeconds() * CHANGES_PER_SECOND / Orders.CHANGES;
        Duration interval = lab.settings.traffic().dividedBy(transactions);
        Instant start = Instant.now();
        try (Session session = lab.mysql.admin();
                Statement statement = session.connection().createStatement()) {
            for (int i = 0; i < transactions; i++) {
                began.add(Instant.now());
                statement.execute(busy.get(i % busy.size()).nextTransaction());
                Thread.sleep(Duration.between(Instant.now(), start.plus(interval.multipliedBy(i + 1L))));
            }
        }
        return transactions
                * Orders.CHANGES
                * 1e3
                / Duration.between(start, Instant.now()).toMillis();
    }
}
