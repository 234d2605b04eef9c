package io.nificdc.servers.mysql;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.ServerProcess;
import io.nificdc.servers.process.Waiting;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A real MySQL or MariaDB on loopback, with a login that has only the rights that the connector needs. */
public final class LocalMySql implements LocalSource {
    public static final String USER = "cdc";

    private static final Duration START_PATIENCE = Duration.ofMinutes(2);

    public enum Kind {
        MYSQL_8_0("mysql-server=8.0"),
        MYSQL_8_4("mysql-server=8.4"),
        MYSQL_9("mysql-server=9"),
        MARIADB("mariadb");

        private final String program;

        Kind(String program) {
            this.program = program;
        }
    }

    private final Kind kind;
    private final Path folder;
    private final List<String> command = new ArrayList<>();
    private final int port = ServerProcess.freePort();
    private final String password = UUID.randomUUID().toString();
    private ServerProcess process;

    public LocalMySql(Path folder, String... options) throws IOException, InterruptedException {
        this(Kind.MYSQL_8_4, folder, Map.of(), options);
    }

    /** Creates a server in an empty folder that is private to the user. Later options win over the defaults. */
    public LocalMySql(Kind kind, Path folder, Map<String, String> environment, String... options)
            throws IOException, InterruptedException {
        this.kind = kind;
        this.folder = Files.createDirectories(folder).toAbsolutePath();
        Path home = Checkout.provide(kind.program);
        Path data = this.folder.resolve("data");
        List<String> common = List.of("--no-defaults", "--user=" + System.getProperty("user.name"));
        command.add("env");
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.add(home.resolve(isMariaDb() ? "sbin/mariadbd" : "bin/mysqld").toString());
        command.addAll(common);
        if (isMariaDb()) {
            initialize(Stream.of(
                    List.of(home.resolve("bin/mariadb-install-db").toString()),
                    common,
                    List.of("--datadir=" + data, "--skip-test-db")));
            command.add("--binlog-format=ROW");
        } else {
            List<String> letterCase = Stream.of(options)
                    .filter(option -> option.startsWith("--lower-case"))
                    .toList();
            DataTemplate.copy(
                    home.resolve("data-template" + String.join("", letterCase)),
                    fresh -> initialize(
                            Stream.of(command, List.of("--datadir=" + fresh, "--initialize-insecure"), letterCase)),
                    data);
            command.addAll(List.of("--mysqlx=OFF", "--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
        }
        command.add("--datadir=" + data);
        // The server runs this before it takes connections. The log stays empty, as a new server's is.
        Path accounts = Files.writeString(this.folder.resolve("accounts.sql"), """
                SET sql_log_bin = 0;
                ALTER USER root@localhost IDENTIFIED BY '<password>';
                CREATE USER cdc IDENTIFIED BY '<password>';
                GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO cdc;
                """.replace("<password>", password));
        // The socket's path is relative, since a whole one may be too long.
        command.addAll(List.of(
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=mysql.sock",
                "--log-bin=binlog",
                "--binlog-row-metadata=FULL",
                "--character-set-server=utf8mb4",
                "--max-allowed-packet=64M"));
        command.addAll(List.of(options));
        process = start("--init-file=" + accounts);
    }

    private void initialize(Stream<List<String>> words) throws IOException, InterruptedException {
        Process setUp = new ProcessBuilder(words.flatMap(List::stream).toList())
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
        if (setUp.waitFor() != 0) {
            throw new IOException(kind + " could not be set up: " + Files.readString(log()));
        }
    }

    public Kind kind() {
        return kind;
    }

    public boolean isMariaDb() {
        return kind == Kind.MARIADB;
    }

    private ServerProcess start(String... options) throws IOException {
        ServerProcess started = new ServerProcess(
                Stream.concat(command.stream(), Stream.of(options)).toList(), folder, log());
        Waiting.until("MySQL to start", START_PATIENCE, () -> {
            started.requireAlive("MySQL");
            try (Session session = admin()) {
                return session.queryLong("SELECT 1") == 1;
            } catch (SQLException notYet) {
                return false;
            }
        });
        return started;
    }

    private Path log() {
        return folder.resolve("mysql.log");
    }

    public int port() {
        return port;
    }

    public String url() {
        return url(port);
    }

    /** The URL for a port that leads here, such as a proxy's. */
    public static String url(int port) {
        return "jdbc:mysql://127.0.0.1:" + port + "/?sslMode=disable&allowPublicKeyRetrieval=true";
    }

    public String password() {
        return password;
    }

    /** A session with all rights, which takes several statements at once. */
    public Session admin() throws SQLException {
        return new Session(DriverManager.getConnection(
                url()
                        + "&permitMysqlScheme&allowMultiQueries=true&tinyInt1isBit=false&useServerPrepStmts=false&connectTimeout=10000&socketTimeout=600000",
                "root",
                password));
    }

    /** Runs statements in one session. */
    public void execute(String script) throws SQLException {
        try (Session session = admin();
                Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(script);
        }
    }

    /** The end of the log, as {@code <file>/<offset>}. */
    public String logEnd() throws SQLException {
        try (Session session = admin()) {
            String query = isMariaDb() || kind == Kind.MYSQL_8_0 ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS";
            return session.query(query, row -> row.getString(1) + "/" + row.getString(2))
                    .getFirst();
        }
    }

    @Override
    public String system() {
        return "mysql";
    }

    @Override
    public Map<String, String> parameters() {
        return Map.of(
                "MySQL Connection URL", url(),
                "MySQL Username", USER,
                "MySQL Password", password);
    }

    /** It asks anew each time, since only the very end tells in a log that may have been reset. */
    @Override
    public Predicate<String> endOfLog() {
        return position -> {
            try {
                return position.equals(logEnd());
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        };
    }

    @Override
    public List<Comparison> compare(Copy copy, List<TableId> tables)
            throws SQLException, IOException, InterruptedException {
        return MySqlComparison.of(this, copy, tables);
    }

    @Override
    public Traffic openShop() throws SQLException {
        return Shop.open(this);
    }

    public Traffic traffic(long seed, Duration pause, MySqlWriter.Transaction transaction) {
        return new Traffic(seed, pause, new MySqlWriter(this, transaction));
    }

    /** Shuts down in order. The options hold until the next start. */
    public void restart(String... options) throws IOException {
        process.close();
        process = start(options);
    }

    public void killAndRestart() throws IOException {
        process.kill();
        process = start();
    }

    /** The data is disposable, so no orderly shutdown is waited for. */
    @Override
    public void close() {
        process.kill();
    }
}
