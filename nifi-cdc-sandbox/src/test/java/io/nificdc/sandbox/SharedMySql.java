package io.nificdc.sandbox;

import io.nificdc.connectors.sql.Session;
import io.nificdc.sandbox.mysql.LocalMySql;
import io.nificdc.sandbox.nifi.LocalNiFi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/** One real MySQL for all tests. Each test takes a database of its own. */
public final class SharedMySql {
    public static final LocalMySql SERVER = start();

    private static final AtomicInteger DATABASES = new AtomicInteger();

    private SharedMySql() {}

    private static LocalMySql start() {
        try {
            Path folder = LocalNiFi.makePrivate(Files.createTempDirectory(Path.of("target"), "mysql"));
            return new LocalMySql(folder, "--innodb-flush-log-at-trx-commit=2", "--default-time-zone=-03:30");
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String newDatabase() throws SQLException {
        String name = "db" + DATABASES.incrementAndGet();
        SERVER.execute("CREATE DATABASE " + name);
        return name;
    }

    /** Changes a global setting until the result is closed. */
    public static AutoCloseable setting(String name, String value) throws SQLException {
        try (Session session = SERVER.admin()) {
            String before = session.queryText("SELECT @@GLOBAL." + name);
            set(name, value);
            return () -> set(name, before);
        }
    }

    private static void set(String name, String value) throws SQLException {
        SERVER.execute("SET GLOBAL " + name + " = " + (value.matches("\\d+") ? value : "'" + value + "'"));
    }
}
