package io.nificdc.lab.bench;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.SourceKind;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.PrivateFolders;
import io.nificdc.servers.source.LocalSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** The server, the folders and the sizes that all measures share. */
public final class BenchEnvironment implements AutoCloseable {
    static final String COLLECTOR_LOG = "logs/gc.log";

    /** All that a stopped connector remembers. */
    private static final List<String> MEMORY = List.of("conf", "state", "copy");

    final LocalMySql mysql;
    final Baseline baseline;
    final DuckDbCopy duckDb;
    final Path folder;
    final Settings settings;
    private final Path home;
    private int launches;

    /**
     * What the command line chooses.
     *
     * @param traffic how long each measure of latency or idleness lasts
     * @param recordings the folder for a flight recording of each run of ours
     */
    public record Settings(
            int rows,
            int rounds,
            Duration traffic,
            @Nullable Path recordings) {}

    public BenchEnvironment(Path folder, Settings settings) throws IOException, InterruptedException {
        this.folder = folder;
        this.settings = settings;
        home = folder.resolve("nifi");
        duckDb = new DuckDbCopy(home.resolve("copy/copy.duckdb"));
        // Commits do not wait for the disk, so that one session can make a backlog, or keep a rate.
        mysql = new LocalMySql(
                folder.resolve("mysql"),
                "--innodb-buffer-pool-size=4G",
                "--innodb-redo-log-capacity=1G",
                "--innodb-flush-log-at-trx-commit=0",
                "--sync-binlog=0",
                "--default-time-zone=+00:00");
        baseline = new Baseline(mysql, folder);
    }

    /** Drops the tables of the last measure, and loads one. */
    Orders newOrders(int rows) throws SQLException {
        Orders.startAfresh(mysql);
        return Orders.load(mysql, "orders", rows);
    }

    /** Runs so many scripts, and returns where the log ends then. */
    String write(int scripts, Supplier<String> script) throws SQLException {
        try (Session session = mysql.admin();
                Statement statement = session.connection().createStatement()) {
            for (int i = 0; i < scripts; i++) {
                statement.execute(script.get());
            }
        }
        return mysql.logEnd();
    }

    /** A new connector from MySQL into DuckDB. */
    Deployment install(String... javaOptions) throws IOException, InterruptedException {
        return install(mysql, duckDb, Map.of(), javaOptions);
    }

    Deployment install(LocalSource server, Copy copy, Map<String, String> parameters, String... javaOptions)
            throws IOException, InterruptedException {
        return install(FlowDescription.between(server, copy), copy, selecting(server, parameters), javaOptions);
    }

    Deployment install(FlowDescription flow, Copy copy, Map<String, String> parameters, String... javaOptions)
            throws IOException, InterruptedException {
        clear();
        return launch(flow, copy, parameters, javaOptions);
    }

    /** Keeps the connector that has just been closed, for {@link #resume}. */
    void keep() throws IOException {
        FileUtils.deleteDirectory(kept().toFile());
        copyMemory(home, kept());
    }

    Deployment resume(LocalSource server, String... javaOptions) throws IOException, InterruptedException {
        return resume(server, Map.of(), javaOptions);
    }

    Deployment resume(LocalSource server, Map<String, String> parameters, String... javaOptions)
            throws IOException, InterruptedException {
        clear();
        copyMemory(kept(), home);
        return launch(FlowDescription.between(server, duckDb), duckDb, selecting(server, parameters), javaOptions);
    }

    private Path kept() {
        return folder.resolve("kept");
    }

    private static void copyMemory(Path from, Path to) throws IOException {
        for (String part : MEMORY) {
            FileUtils.copyDirectory(
                    from.resolve(part).toFile(), to.resolve(part).toFile());
        }
    }

    /** The unpacked NARs stay. */
    private void clear() throws IOException {
        try (Stream<Path> parts = Files.list(PrivateFolders.create(home))) {
            for (Path part : parts.filter(path -> !path.endsWith("work")).toList()) {
                FileUtils.forceDelete(part.toFile());
            }
        }
        Files.createDirectory(duckDb.file().getParent());
    }

    private static Map<String, String> selecting(LocalSource server, Map<String, String> parameters) {
        Map<String, String> all = new HashMap<>(parameters);
        all.putAll(server.parameters());
        all.put(SourceKind.of(server).regex().getName(), Orders.DATABASE + "\\..*");
        return all;
    }

    private Deployment launch(FlowDescription flow, Copy copy, Map<String, String> parameters, String... javaOptions)
            throws IOException, InterruptedException {
        Map<String, String> all = new HashMap<>(parameters);
        all.putAll(copy.parameters());
        LocalNiFi nifi = new LocalNiFi(
                home,
                0,
                LocalNiFi.OnStart.STAY_STOPPED,
                new LocalNiFi.Setup(
                        List.of(Checkout.NAR),
                        Map.of(),
                        List.of(ArrayUtils.addAll(
                                javaOptions, "-Xlog:gc:file=" + COLLECTOR_LOG, "-Dcdc.merge.log=DEBUG"))));
        launches++;
        return new Deployment(
                nifi,
                flow,
                all,
                settings.recordings == null ? null : settings.recordings.resolve("run-" + launches + ".jfr"));
    }

    @Override
    public void close() {
        mysql.close();
    }
}
