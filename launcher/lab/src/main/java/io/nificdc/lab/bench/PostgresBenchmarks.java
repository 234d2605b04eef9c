package io.nificdc.lab.bench;

import io.nificdc.servers.postgresql.LocalPostgres;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** We and Debezium take turns at the same rows in PostgreSQL. For a backlog, each gets a copy of one slot. */
final class PostgresBenchmarks {
    private static final String KEPT_SLOT = "kept";

    private PostgresBenchmarks() {}

    private static LocalPostgres server(BenchEnvironment lab, String name)
            throws IOException, InterruptedException, SQLException {
        return new LocalPostgres(
                lab.folder.resolve(name), LocalPostgres.PACKAGE, "shared_buffers = 2GB", "max_wal_size = 8GB");
    }

    static Result snapshot(BenchEnvironment lab) throws Exception {
        Result result = new Result("PostgreSQL: snapshot of %,d rows", lab.settings.rows());
        try (LocalPostgres postgres = server(lab, "postgresql-snapshot")) {
            Orders table = Orders.load(postgres, lab.settings.rows());
            Digest digest = Digest.inSource(postgres, table);
            for (int round = 0; round < lab.settings.rounds(); round++) {
                try (Deployment ours = lab.install(postgres, lab.duckDb, Map.of())) {
                    result.add(MySqlBenchmarks.OURS, table.rows(), ours.load(1));
                }
                digest.requireIn(lab.duckDb, List.of(table));
                MySqlBenchmarks.add(
                        result, table.rows(), lab.baseline.run(postgres, table, "initial_only", table.rows()));
                postgres.dropSlots("%");
            }
        }
        return MySqlBenchmarks.compared(result);
    }

    static Result backlog(BenchEnvironment lab) throws Exception {
        int changes = lab.settings.rows();
        Result result = new Result("PostgreSQL: backlog of %,d changes", changes);
        try (LocalPostgres postgres = server(lab, "postgresql-backlog")) {
            Orders table = Orders.load(postgres, changes);
            try (Deployment ours = lab.install(postgres, lab.duckDb, Map.of())) {
                ours.load(1);
            }
            lab.keep();
            String ownSlot = postgres.query("SELECT slot_name FROM pg_replication_slots");
            copySlot(postgres, ownSlot, KEPT_SLOT);
            postgres.execute(Stream.generate(table::nextTransaction)
                    .limit(changes / Orders.CHANGES)
                    .toArray(String[]::new));
            Predicate<String> end = postgres.endOfLog();
            Digest digest = Digest.inSource(postgres, table);
            for (int round = 0; round < lab.settings.rounds(); round++) {
                copySlot(postgres, KEPT_SLOT, ownSlot);
                try (Deployment ours = lab.resume(postgres)) {
                    result.add(MySqlBenchmarks.OURS, changes, ours.catchUp(end));
                }
                digest.requireIn(lab.duckDb, List.of(table));
                Digest.requireFlagged(lab.duckDb, table);
                copySlot(postgres, KEPT_SLOT, Baseline.SLOT);
                MySqlBenchmarks.add(result, changes, lab.baseline.run(postgres, table, "no_data", changes));
            }
        }
        return MySqlBenchmarks.compared(result);
    }

    private static void copySlot(LocalPostgres postgres, String from, String to) throws SQLException {
        postgres.dropSlots(to);
        postgres.execute("SELECT pg_copy_logical_replication_slot('" + from + "', '" + to + "')");
    }
}
