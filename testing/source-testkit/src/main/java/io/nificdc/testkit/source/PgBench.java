package io.nificdc.testkit.source;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.servers.source.Accounts;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.ArrayUtils;

/** The tables and the traffic of the real pgbench. Accounts, tellers, branches and history always have the same sum. */
public final class PgBench implements Accounts {
    private static final Map<String, String> AMOUNTS = new TreeMap<>(
            Map.of("accounts", "abalance", "branches", "bbalance", "history", "delta", "tellers", "tbalance"));

    private final LocalPostgres postgres;
    private final String schema;
    private final AtomicLong stamps = new AtomicLong();

    public PgBench(LocalPostgres postgres, String schema) throws IOException, InterruptedException {
        this.postgres = postgres;
        this.schema = schema;
        run("--initialize", "--quiet", "--no-vacuum");
    }

    private void run(String... options) throws IOException, InterruptedException {
        postgres.process.run(
                "pgbench",
                ArrayUtils.add(options, "dbname=" + LocalPostgres.DATABASE + " options=-csearch_path=" + schema));
    }

    private TableId table(String name) {
        return new TableId(schema, "pgbench_" + name);
    }

    @Override
    public List<TableId> tables() {
        return AMOUNTS.keySet().stream().map(this::table).toList();
    }

    @Override
    public int accounts() {
        return 100_000;
    }

    /** How far the sums lie apart. */
    @Override
    public long total() {
        return 0;
    }

    @Override
    public long stamp() throws SQLException {
        postgres.execute("UPDATE " + table("branches") + " SET filler = " + stamps.incrementAndGet());
        return stamps.get();
    }

    @Override
    public Balance read(Session session, Copy copy) throws SQLException {
        String sums = AMOUNTS.entrySet().stream()
                .map(amount -> "SELECT sum(\"" + amount.getValue() + "\") AS total FROM "
                        + copy.table(table(amount.getKey())) + " WHERE NOT _SNOWFLAKE_DELETED")
                .collect(joining(" UNION ALL "));
        String stamp = session.queryText("SELECT \"filler\" FROM " + copy.table(table("branches")));
        return new Balance(
                session.queryLong("SELECT max(total) - min(total) FROM (" + sums + ")"),
                stamp == null ? 0 : Long.parseLong(stamp.strip()));
    }

    @Override
    public Traffic transfers(long seed) {
        return new Traffic(seed, Duration.ZERO, random -> {
            try {
                run(
                        "--no-vacuum",
                        "--client=2",
                        "--transactions=50",
                        "--rate=200",
                        "--random-seed=" + random.nextInt(1_000_000));
                return true;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
