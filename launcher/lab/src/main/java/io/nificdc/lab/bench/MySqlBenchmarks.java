package io.nificdc.lab.bench;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.processors.VerifyTables;
import io.nificdc.servers.copy.Copy;
import io.nificdc.services.SnowflakeDestinationService;
import io.nificdc.standin.StandIn;
import java.nio.file.Files;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The measures in which we and Debezium take turns at the same rows. */
final class MySqlBenchmarks {
    static final String OURS = "nifi-cdc";
    static final String DEBEZIUM = "Debezium";
    static final String WITHOUT_START_UP = "Debezium without its start-up";

    private static final double LEAD = 2;

    private MySqlBenchmarks() {}

    static Result snapshot(BenchEnvironment lab) throws Exception {
        Result result = new Result("Snapshot of %,d rows", lab.settings.rows());
        Orders table = lab.newOrders(lab.settings.rows());
        Digest digest = Digest.inSource(lab.mysql, List.of(table));
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (Deployment ours = lab.install()) {
                result.add(OURS, table.rows(), ours.load(1));
            }
            digest.requireIn(lab.duckDb, List.of(table));
            add(result, table.rows(), lab.baseline.snapshot(table));
        }
        return compared(result);
    }

    /** Each begins in a NiFi that has just started. */
    static Result verify(BenchEnvironment lab) throws Exception {
        Result result = new Result("Verifying %,d rows, beside their snapshot", lab.settings.rows());
        Orders table = lab.newOrders(lab.settings.rows());
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (Deployment ours = lab.install()) {
                result.add("Snapshot", table.rows(), ours.load(1));
            }
            lab.keep();
            try (Deployment ours = lab.resume(lab.mysql, Map.of(VerifyTables.REQUEST.getName(), "now"))) {
                result.add("Verify", table.rows(), ours.verify(table.rows()));
            }
        }
        result.atMost(
                "Snapshots' worth of time",
                result.median("Verify", Units.SECONDS) / result.median("Snapshot", Units.SECONDS),
                1.5);
        return result;
    }

    static Result backlog(BenchEnvironment lab) throws Exception {
        return backlog(
                lab,
                new Result("Backlog of %,d changes", lab.settings.rows()),
                lab.settings.rows(),
                Orders::nextTransaction);
    }

    static Result transactions(BenchEnvironment lab) throws Exception {
        int changes = lab.settings.rows() / 5;
        return backlog(
                lab, new Result("Backlog of %,d single-row transactions", changes), changes, Orders::nextSingleRows);
    }

    private static Result backlog(BenchEnvironment lab, Result result, int changes, Function<Orders, String> script)
            throws Exception {
        Orders table = lab.newOrders(lab.settings.rows());
        try (Deployment ours = lab.install()) {
            ours.load(1);
        }
        lab.keep();
        String start = lab.mysql.logEnd();
        String end = lab.write(changes / Orders.CHANGES, () -> script.apply(table));
        Digest digest = Digest.inSource(lab.mysql, List.of(table));
        for (int round = 0; round < lab.settings.rounds(); round++) {
            try (Deployment ours = lab.resume(lab.mysql)) {
                result.add(OURS, changes, ours.catchUp(end));
            }
            digest.requireIn(lab.duckDb, List.of(table));
            Digest.requireFlagged(lab.duckDb, table);
            add(result, changes, lab.baseline.backlog(table, start, changes));
        }
        return compared(result);
    }

    /** The stand-in runs in this process, and so its work is not counted. With no snapshot, it gets only the changed rows. */
    static Result snowflake(BenchEnvironment lab) throws Exception {
        int changes = lab.settings.rows();
        Result result = new Result("CPU for %,d changes into Snowflake, the client's side only", changes);
        Orders table = lab.newOrders(changes);
        String start = lab.mysql.logEnd();
        String end = lab.write(changes / Orders.CHANGES, table::nextTransaction);
        Digest digest = Digest.inSource(lab.mysql, List.of(table), Orders::isChanged);
        Set<IngestionMethod> methods = EnumSet.complementOf(EnumSet.of(IngestionMethod.AUTOMATIC));
        for (int round = 0; round < lab.settings.rounds(); round++) {
            for (IngestionMethod method : methods) {
                try (StandIn standIn = new StandIn(Files.createTempDirectory(lab.folder, "stand-in"))) {
                    Copy copy = new SnowflakeCopy(standIn.parameters())
                            .with(SnowflakeDestinationService.INGESTION_METHOD, method.name());
                    try (Deployment ours = lab.install(
                            lab.mysql,
                            copy,
                            Map.of("Ingestion Type", "incremental", "Starting Binlog Position", "Earliest"))) {
                        Usage usage = ours.replay(end);
                        result.add(
                                method.name(),
                                Map.of(Units.CPU, usage.cpuSeconds(), Units.PEAK, usage.peakMegabytes()));
                    }
                    digest.requireIn(copy, List.of(table));
                }
            }
            Baseline.Run run = lab.baseline.backlog(table, start, changes);
            result.add(
                    DEBEZIUM,
                    Map.of(
                            Units.CPU,
                            run.usage().cpuSeconds(),
                            Units.PEAK,
                            run.usage().peakMegabytes()));
            result.add(WITHOUT_START_UP, Map.of(Units.CPU, run.afterStartUp().cpuSeconds()));
        }
        methods.forEach(method -> result.atMost(
                method + ", as a share of Debezium's CPU",
                result.median(method.name(), Units.CPU) / result.median(DEBEZIUM, Units.CPU),
                1));
        return result;
    }

    static void add(Result result, long rows, Baseline.Run run) {
        result.add(DEBEZIUM, rows, run.usage());
        result.add(
                WITHOUT_START_UP, Map.of(Units.RATE, rows / run.afterStartUp().seconds()));
    }

    static Result compared(Result result) {
        result.atLeast(
                "Times Debezium's rate", result.median(OURS, Units.RATE) / result.median(DEBEZIUM, Units.RATE), LEAD);
        return result;
    }
}
