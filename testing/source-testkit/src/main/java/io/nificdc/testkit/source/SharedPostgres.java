package io.nificdc.testkit.source;

import io.nificdc.servers.postgresql.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** One real server of each version for all tests. Each test takes a schema of its own. */
public final class SharedPostgres {
    private static final AtomicInteger SCHEMAS = new AtomicInteger();
    private static final Map<String, LocalPostgres> SERVERS = new ConcurrentHashMap<>();

    private SharedPostgres() {}

    public static LocalPostgres server() {
        return of(LocalPostgres.PACKAGE);
    }

    public static LocalPostgres oldest() {
        return of("postgresql=12");
    }

    /** The connector's role has defaults that would spoil values, or end its queries. */
    private static LocalPostgres of(String condaPackage) {
        return SERVERS.computeIfAbsent(condaPackage, unused -> {
            try {
                LocalPostgres postgres = new LocalPostgres(
                        newFolder(), condaPackage, "max_prepared_transactions = 5", "wal_writer_delay = 10ms");
                postgres.execute(Stream.of(
                                "DateStyle = 'German'",
                                "IntervalStyle = 'sql_standard'",
                                "TimeZone = 'Asia/Kathmandu'",
                                "extra_float_digits = -5",
                                "bytea_output = 'escape'",
                                "standard_conforming_strings = off",
                                "default_transaction_isolation = 'serializable'",
                                "idle_in_transaction_session_timeout = 50")
                        .map(setting -> "ALTER ROLE cdc SET " + setting)
                        .toArray(String[]::new));
                // A managed server may refuse the functions that read its files.
                postgres.execute(
                        "REVOKE EXECUTE ON FUNCTION pg_walfile_name, pg_control_system, pg_control_checkpoint FROM PUBLIC");
                return postgres;
            } catch (IOException | InterruptedException | SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    public static Path newFolder() throws IOException {
        return Files.createTempDirectory(Path.of("target"), "postgresql");
    }

    public static String newSchema(LocalPostgres postgres) throws SQLException {
        String schema = "s" + SCHEMAS.incrementAndGet();
        postgres.execute("CREATE SCHEMA " + schema);
        return schema;
    }
}
