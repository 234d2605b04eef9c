package io.nificdc.testkit.source;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.mysql.Bank;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.PrivateFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** One real server of each kind for all tests. Each test takes a database of its own. */
public final class SharedMySql {
    private static final Map<LocalMySql.Kind, LocalMySql> SERVERS = new ConcurrentHashMap<>();
    private static final AtomicInteger DATABASES = new AtomicInteger();
    public static final LocalMySql SERVER = of(LocalMySql.Kind.MYSQL_8_4);

    private static LocalMySql disposable;

    private SharedMySql() {}

    public static LocalMySql of(LocalMySql.Kind kind) {
        return SERVERS.computeIfAbsent(kind, SharedMySql::start);
    }

    /** One more, whose log tests may purge or reset. */
    public static synchronized LocalMySql withDisposableLog() {
        if (disposable == null) {
            disposable = start(LocalMySql.Kind.MYSQL_8_4);
        }
        return disposable;
    }

    private static LocalMySql start(LocalMySql.Kind kind) {
        try {
            Path folder = PrivateFolders.create(Files.createTempDirectory(Path.of("target"), "mysql"));
            return new LocalMySql(
                    kind, folder, Map.of(), "--innodb-flush-log-at-trx-commit=2", "--default-time-zone=-03:30");
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String newDatabase() throws SQLException {
        return newDatabase(SERVER);
    }

    public static String newDatabase(LocalMySql server) throws SQLException {
        String name = "db" + DATABASES.incrementAndGet();
        server.execute("CREATE DATABASE " + name);
        return name;
    }

    public static Bank newBank() throws SQLException {
        return new Bank(SERVER, newDatabase());
    }

    /** Changes a global setting until the result is closed. */
    public static AutoCloseable setting(String name, String value) throws SQLException {
        return setting(SERVER, name, value);
    }

    public static AutoCloseable setting(LocalMySql server, String name, String value) throws SQLException {
        try (Session session = server.admin()) {
            String before = session.queryText("SELECT @@GLOBAL." + name);
            set(server, name, value);
            return () -> set(server, name, before);
        }
    }

    private static void set(LocalMySql server, String name, String value) throws SQLException {
        server.execute("SET GLOBAL " + name + " = " + (value.matches("\\d+") ? value : "'" + value + "'"));
    }
}
