package io.nificdc.servers.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.servers.process.ServerProcess;
import io.nificdc.servers.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One real server on loopback, and the programs of its package. */
public final class PostgresProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** The server refuses to run as root. In a user namespace it goes by another id, and can still reach root's folders. */
    private static final List<String> NOT_AS_ROOT = "root".equals(System.getProperty("user.name"))
            ? List.of("unshare", "--user", "--map-user=65534", "--map-group=65534")
            : List.of();

    public final int port = ServerProcess.freePort();
    public final Path data;

    private final Path programs;
    private final Path folder;
    private final String password;
    private @Nullable ServerProcess process;

    PostgresProcess(Path programs, Path folder, String password) throws IOException {
        this.programs = programs;
        this.folder = Files.createDirectories(folder).toAbsolutePath();
        this.data = this.folder.resolve("data");
        this.password = password;
    }

    void initialize(List<String> settings) throws IOException, InterruptedException {
        Path secret = Files.writeString(Files.createTempFile(folder, "password", ""), password);
        run(
                "initdb",
                "--pgdata=" + data,
                "--username=postgres",
                "--pwfile=" + secret,
                "--auth=md5",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync");
        Files.delete(secret);
        Files.write(data.resolve("postgresql.conf"), settings, StandardOpenOption.APPEND);
    }

    PostgresProcess sibling(Path other) throws IOException {
        return new PostgresProcess(programs, other, password);
    }

    /** Runs a program of the package as the superuser, and returns what it has printed. */
    public String run(String program, String... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command(program, arguments))
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment()
                .putAll(Map.of(
                        "PGHOST",
                        "127.0.0.1",
                        "PGPORT",
                        Integer.toString(port),
                        "PGUSER",
                        "postgres",
                        "PGPASSWORD",
                        password));
        Process running = builder.start();
        String output = new String(running.getInputStream().readAllBytes(), UTF_8);
        if (running.waitFor() != 0) {
            throw new IOException(program + " has failed: " + output);
        }
        return output;
    }

    private List<String> command(String program, String... arguments) {
        return Stream.of(NOT_AS_ROOT, List.of(programs.resolve(program).toString()), List.of(arguments))
                .flatMap(List::stream)
                .toList();
    }

    public void start() throws IOException {
        ServerProcess started = new ServerProcess(
                command("postgres", "-D", data.toString(), "-h", "127.0.0.1", "-p", Integer.toString(port), "-k", ""),
                folder,
                folder.resolve("postgresql.log"));
        process = started;
        Waiting.until("PostgreSQL to start", PATIENCE, () -> {
            started.requireAlive("PostgreSQL");
            return Files.readString(folder.resolve("postgresql.log")).contains("ready to accept");
        });
    }

    /** As a crash does. A kill would leave its shared memory behind. */
    @Override
    public void close() {
        if (process != null) {
            try (ServerProcess unused = process) {
                run("pg_ctl", "stop", "--pgdata=" + data, "--mode=immediate");
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            } finally {
                process = null;
            }
        }
    }
}
