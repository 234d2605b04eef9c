package io.nificdc.sandbox.nifi;

import io.nificdc.sandbox.process.Checkout;
import io.nificdc.sandbox.process.ServerProcess;
import io.nificdc.sandbox.process.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A real NiFi with our NAR. It has no login, so it listens on loopback only and its folder is private to the user. */
public final class LocalNiFi implements AutoCloseable {
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);
    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    private final Path folder;
    private final int port;
    private final NiFiApi api;
    private final ServerProcess process;

    /** What happens at start to processors that were running. */
    public enum OnStart {
        RESUME,
        STAY_STOPPED
    }

    /** Launches NiFi in a new folder, or in one that it has used before. Port 0 is any free one. */
    public LocalNiFi(Path folder, int port, OnStart onStart) throws IOException {
        this.folder = makePrivate(folder);
        this.port = port == 0 ? ServerProcess.freePort() : port;
        this.api = new NiFiApi(this.port);
        layOut(onStart);
        process = new ServerProcess(
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xms1g",
                        "-Xmx1g",
                        "-Djava.awt.headless=true",
                        "-Djava.net.preferIPv4Stack=true",
                        "-Djava.io.tmpdir=" + this.folder.resolve("tmp"),
                        "-Dnifi.properties.file.path=conf/nifi.properties",
                        "-Dorg.apache.nifi.management.server.address=127.0.0.1:" + ServerProcess.freePort(),
                        "-cp",
                        "conf:lib/*",
                        "org.apache.nifi.NiFi"),
                this.folder,
                this.folder.resolve("logs/console.log"));
    }

    public static Path makePrivate(Path folder) throws IOException {
        return Files.setPosixFilePermissions(Files.createDirectories(folder), PRIVATE)
                .toAbsolutePath();
    }

    private void layOut(OnStart onStart) throws IOException {
        for (String remade : List.of("tmp", "lib", "extensions")) {
            FileUtils.deleteDirectory(folder.resolve(remade).toFile());
            Files.createDirectory(folder.resolve(remade));
        }
        try (Stream<Path> libraries = Files.list(Checkout.NIFI_LIB)) {
            for (Path library : libraries.toList()) {
                link(library, "lib");
            }
        }
        link(Checkout.NAR, "extensions");
        Files.createDirectories(folder.resolve("logs"));
        Path conf = Files.createDirectories(folder.resolve("conf"));
        Path key = conf.resolve("sensitive.key");
        if (Files.notExists(key)) {
            Files.writeString(key, UUID.randomUUID().toString());
        }
        for (String file : List.of("nifi.properties", "logback.xml", "state-management.xml")) {
            Files.writeString(
                    conf.resolve(file),
                    Checkout.resource("/nifi/" + file)
                            .replace("@PORT@", Integer.toString(port))
                            .replace("@RESUME@", Boolean.toString(onStart == OnStart.RESUME))
                            .replace("@RANDOM_KEY@", Files.readString(key)));
        }
    }

    private void link(Path file, String into) throws IOException {
        Files.createSymbolicLink(folder.resolve(into).resolve(file.getFileName()), file);
    }

    /** Waits until NiFi answers. */
    public NiFiApi api() {
        Waiting.until("NiFi to start", START_PATIENCE, () -> {
            requireAlive();
            try {
                return api.get("flow/process-groups/root").has("processGroupFlow");
            } catch (UncheckedIOException notYet) {
                return false;
            }
        });
        return api;
    }

    public void requireAlive() {
        process.requireAlive("NiFi");
    }

    public int port() {
        return port;
    }

    public String canvasUrl(String groupId) {
        return "http://127.0.0.1:" + port + "/nifi/#/process-groups/" + groupId;
    }

    public Path log() {
        return folder.resolve("logs/nifi-app.log");
    }

    public void kill() {
        process.kill();
    }

    @Override
    public void close() {
        process.close();
    }
}
