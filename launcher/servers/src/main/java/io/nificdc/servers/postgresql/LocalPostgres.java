package io.nificdc.servers.postgresql;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.Waiting;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.postgresql.replication.LogSequenceNumber;

/** A real PostgreSQL with one database, all of whose tables are published. */
public final class LocalPostgres implements LocalSource {
    /** Tests give servers odd defaults, which must not change what the administrator's queries print. */
    private static final String PLAIN_OUTPUT = """
            SET DateStyle = 'ISO, MDY'; SET IntervalStyle = postgres; SET TimeZone = UTC; SET extra_float_digits = 3;
            SET bytea_output = hex; SET search_path = pg_catalog, public; SET standard_conforming_strings = on;
            SET quote_all_identifiers = off; SET row_security = off; SET jit = off; SET lock_timeout = '5s';
            SET default_transaction_isolation = 'read committed'; SET statement_timeout = 0;
            SET idle_in_transaction_session_timeout = 0""";

    public static final String PACKAGE = "postgresql=18";
    public static final String DATABASE = "source";
    public static final String USER = "cdc";
    public static final String PUBLICATION = "everything";

    private static final List<String> SETTINGS =
            List.of("wal_level = logical", "max_replication_slots = 20", "max_wal_senders = 20", "fsync = off");

    public final PostgresProcess process;
    private final String password;

    /** The settings are lines of postgresql.conf. */
    public LocalPostgres(Path folder, String condaPackage, String... settings)
            throws IOException, InterruptedException, SQLException {
        password = UUID.randomUUID().toString();
        process = new PostgresProcess(Checkout.provide(condaPackage, "tzdata").resolve("bin"), folder, password);
        process.initialize(Stream.concat(SETTINGS.stream(), Stream.of(settings)).toList());
        process.start();
        process.run("createdb", DATABASE);
        execute("CREATE ROLE " + USER + " LOGIN REPLICATION PASSWORD '" + password + "'");
        publishDatabase();
    }

    private void publishDatabase() throws SQLException {
        execute(
                "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO " + USER,
                "ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO " + USER,
                "CREATE PUBLICATION " + PUBLICATION + " FOR ALL TABLES");
    }

    /** Replaces the database by an empty one in another encoding. */
    public void recreateDatabase(String encoding) throws IOException, InterruptedException, SQLException {
        process.run("dropdb", DATABASE);
        process.run("createdb", "--template=template0", "--encoding=" + encoding, DATABASE);
        publishDatabase();
    }

    private LocalPostgres(PostgresProcess process, String password) {
        this.process = process;
        this.password = password;
    }

    /** A physical standby that follows this server, with settings of its own. */
    public LocalPostgres standby(Path folder, String... settings) throws IOException, InterruptedException {
        PostgresProcess standby = process.sibling(folder);
        process.run(
                "pg_basebackup",
                "--pgdata=" + standby.data,
                "--dbname=dbname=" + DATABASE,
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--no-sync");
        Files.write(standby.data.resolve("postgresql.conf"), List.of(settings), StandardOpenOption.APPEND);
        standby.start();
        return new LocalPostgres(standby, password);
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + process.port + "/" + DATABASE + "?sslmode=disable";
    }

    /** All roles have it. */
    public String password() {
        return password;
    }

    public Session admin() throws SQLException {
        Session session = new Session(DriverManager.getConnection(
                url() + "&gssEncMode=disable&binaryTransfer=false&stringtype=unspecified", "postgres", password));
        session.execute(PLAIN_OUTPUT);
        return session;
    }

    /** In one session, and each script in a transaction of its own. */
    public void execute(String... scripts) throws SQLException {
        try (Session session = admin();
                Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            for (String script : scripts) {
                statement.execute(script);
            }
        }
    }

    public String query(String sql) throws SQLException {
        try (Session session = admin()) {
            return session.queryText(sql);
        }
    }

    /** Ends their readers first. */
    public void dropSlots(String like) throws SQLException {
        String slots = " FROM pg_replication_slots WHERE slot_name LIKE '" + like + "'";
        Waiting.until(
                "the slots to be free",
                Duration.ofMinutes(1),
                () -> query("SELECT count(pg_terminate_backend(active_pid))" + slots)
                        .equals("0"));
        execute("SELECT pg_drop_replication_slot(slot_name)" + slots);
    }

    /** Runs one script after another. */
    public Traffic traffic(long seed, Duration pause, Function<Random, String> script) throws SQLException {
        Session session = admin();
        return new Traffic(seed, pause, new Traffic.Writer() {
            @Override
            public boolean commit(Random random) throws SQLException {
                session.execute(script.apply(random));
                return true;
            }

            @Override
            public void close() throws SQLException {
                session.close();
            }
        });
    }

    @Override
    public String system() {
        return "postgresql";
    }

    @Override
    public Map<String, String> parameters() {
        return Map.of(
                "PostgreSQL Connection URL",
                url(),
                "PostgreSQL Username",
                USER,
                "PostgreSQL Password",
                password,
                "Publication Name",
                PUBLICATION);
    }

    @Override
    public Predicate<String> endOfLog() {
        try (Session session = admin()) {
            long end = LogSequenceNumber.valueOf(
                            session.queryText("SELECT pg_current_wal_insert_lsn(), txid_current()"))
                    .asLong();
            // The transaction before has written nothing, and so was not flushed.
            session.execute("SELECT pg_logical_emit_message(true, 'flush', '')");
            return position -> LogSequenceNumber.valueOf(position).asLong() > end;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public List<Comparison> compare(Copy copy, List<TableId> tables)
            throws SQLException, IOException, InterruptedException {
        return PostgresComparison.of(this, copy, tables);
    }

    @Override
    public Traffic openShop() throws SQLException {
        execute(Checkout.resource("/shop-postgresql.sql"));
        return traffic(
                1, Duration.ofMillis(5), random -> "CALL shop.serve_customer(" + random.nextInt(1_000_000) + ")");
    }

    @Override
    public void close() {
        process.close();
    }
}
