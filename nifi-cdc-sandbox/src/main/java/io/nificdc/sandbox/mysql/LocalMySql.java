package io.nificdc.sandbox.mysql;

import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.sql.Session;
import io.nificdc.sandbox.process.Checkout;
import io.nificdc.sandbox.process.ServerProcess;
import io.nificdc.sandbox.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A real MySQL on loopback, with a login that has only the rights that the connector needs. */
public final class LocalMySql implements AutoCloseable {
    public static final String USER = "cdc";

    private static final String PACKAGE = "mysql-server=8.4";
    private static final Duration START_PATIENCE = Duration.ofMinutes(2);

    private final Path folder;
    private final List<String> command = new ArrayList<>();
    private final int port = ServerProcess.freePort();
    private final String password = UUID.randomUUID().toString();
    private ServerProcess process;

    /** Creates a server in an empty folder that is private to the user. Later options win over the defaults. */
    public LocalMySql(Path folder, String... options) throws IOException, InterruptedException {
        this.folder = Files.createDirectories(folder).toAbsolutePath();
        command.addAll(List.of(
                Checkout.provide(PACKAGE).resolve("bin/mysqld").toString(),
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + this.folder.resolve("data")));
        Path accounts = Files.writeString(this.folder.resolve("accounts.sql"), """
                ALTER USER root@localhost IDENTIFIED BY '<password>';
                CREATE USER cdc IDENTIFIED BY '<password>';
                GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO cdc;
                """.replace("<password>", password));
        Process initialize = new ProcessBuilder(
                        Stream.concat(command.stream(), Stream.of("--initialize-insecure", "--init-file=" + accounts))
                                .toList())
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
        if (initialize.waitFor() != 0) {
            throw new IOException("MySQL could not be set up: " + Files.readString(log()));
        }
        // The socket's path is relative, since a whole one may be too long.
        command.addAll(List.of(
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=mysql.sock",
                "--mysqlx=OFF",
                "--log-bin=binlog",
                "--binlog-row-metadata=FULL",
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--character-set-server=utf8mb4"));
        command.addAll(List.of(options));
        process = start();
    }

    private ServerProcess start() throws IOException {
        ServerProcess started = new ServerProcess(command, folder, log());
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
        return "jdbc:mysql://127.0.0.1:" + port + "/?sslMode=disable&allowPublicKeyRetrieval=true";
    }

    public String password() {
        return password;
    }

    public MySqlLogin login() {
        return new MySqlLogin(url(), USER, password);
    }

    /** A session with all rights, which takes several statements at once. */
    public Session admin() throws SQLException {
        return new Session(new MySqlLogin(url() + "&allowMultiQueries=true", "root", password).connect(), () -> {});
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
            LogStatus status = LogStatus.read(session);
            return status.file() + "/" + status.position();
        }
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
