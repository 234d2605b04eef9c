package io.nificdc.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.servers.process.Checkout;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/**
 * Checks libraries in the built NAR that no other test loads from it. The Snowflake stand-in has only local stages, so
 * a missing cloud client would otherwise first be noticed by a user.
 */
class NarLibrariesTest {
    @TempDir
    static Path jars;

    @BeforeAll
    static void unpackTheNar() throws IOException {
        try (FileSystem nar = FileSystems.newFileSystem(Checkout.NAR);
                Stream<Path> bundled = Files.list(nar.getPath("META-INF/bundled-dependencies"))) {
            for (Path jar : bundled.toList()) {
                Files.copy(jar, jars.resolve(jar.getFileName().toString()));
            }
        }
    }

    /**
     * The cloud SDKs read their settings from the environment and the home folder. The clients are therefore created in
     * a JVM of their own, where both are empty and the only libraries are the NAR's and SLF4J, which NiFi provides.
     */
    @Test
    void theDriverAndTheIngestSdkCanCreateAClientForEachCloud(@TempDir Path home) throws Exception {
        Path output = home.resolve("output");
        Path log = home.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                        Checkout.javaTool("java"),
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.home=" + home,
                        // With an empty hosts file, no name is resolved.
                        "-Djdk.net.hosts.file=" + Files.createFile(home.resolve("hosts")),
                        "-cp",
                        String.join(File.pathSeparator, jars + "/*", origin(Logger.class), origin(CloudClients.class)),
                        CloudClients.class.getName())
                .redirectOutput(output.toFile())
                .redirectError(log.toFile());
        builder.environment().clear();
        // Without a project, Google's SDK would ask the metadata server for one.
        builder.environment().putAll(Map.of("GOOGLE_CLOUD_PROJECT", "dummy", "AWS_EC2_METADATA_DISABLED", "true"));

        Process process = builder.start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            process.destroyForcibly();
        }

        assertThat(Files.readAllLines(output))
                .as(new String(Files.readAllBytes(log), UTF_8))
                .containsExactly(
                        "JDBC driver: SnowflakeS3Client",
                        "JDBC driver: SnowflakeAzureClient",
                        "JDBC driver: SnowflakeGCSClient",
                        "ingest SDK: SnowflakeS3Client",
                        "ingest SDK: SnowflakeAzureClient",
                        "ingest SDK: SnowflakeGCSClient",
                        "ingest SDK for Iceberg: IcebergS3Client",
                        "ingest SDK for Iceberg: IcebergAzureClient",
                        "ingest SDK for Iceberg: IcebergGCSClient");
    }

    /** The NAR leaves protobuf-java out, which is safe only while the ingest SDK contains the same classes. */
    @Test
    void theNarHasEachProtobufClassThatTheKafkaConnectorIsCompiledAgainstOnce() throws Exception {
        Path protobuf = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(jar -> jar.getFileName().toString().matches("protobuf-java-[\\d.]+\\.jar"))
                .findAny()
                .orElseThrow();
        List<URL> bundled = new ArrayList<>();
        try (Stream<Path> files = Files.list(jars)) {
            for (Path jar : files.toList()) {
                bundled.add(jar.toUri().toURL());
            }
        }

        try (URLClassLoader nar = new URLClassLoader(bundled.toArray(URL[]::new), null);
                FileSystem expected = FileSystems.newFileSystem(protobuf);
                Stream<Path> entries = Files.walk(expected.getPath("com/google/protobuf"))) {
            assertThat(entries.filter(Files::isRegularFile)).isNotEmpty().allSatisfy(entry -> {
                assertThat(Collections.list(nar.getResources(entry.toString()))).hasSize(1);
                try (InputStream found = nar.getResourceAsStream(entry.toString())) {
                    assertThat(found).hasBinaryContent(Files.readAllBytes(entry));
                }
            });
        }
    }

    private static String origin(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    /** Creates each client through the factory that an upload uses, and prints the name of its class. */
    static final class CloudClients {
        private static final String DRIVER = "net.snowflake.client.internal.jdbc.cloud.storage.";
        private static final String SDK = "net.snowflake.ingest.internal.net.snowflake.client.jdbc.cloud.storage.";
        private static final String ICEBERG = "net.snowflake.ingest.streaming.internal.fileTransferAgent.";

        /** GCS gets no token, because with one the ingest SDK also searches for Google's default credentials. */
        private static final Map<String, String> CREDENTIALS =
                Map.of("AWS_KEY_ID", "dummy", "AWS_SECRET_KEY", "dummy", "AZURE_SAS_TOKEN", "?sv=2020-08-04&sig=dummy");

        private CloudClients() {}

        public static void main(String[] arguments) {
            ProxySelector.setDefault(new NoConnections());
            try {
                createClients("JDBC driver", DRIVER + "StorageClientFactory", DRIVER + "StageInfo");
                createClients("ingest SDK", SDK + "StorageClientFactory", SDK + "StageInfo");
                createClients("ingest SDK for Iceberg", ICEBERG + "IcebergStorageClientFactory", SDK + "StageInfo");
            } catch (ReflectiveOperationException | LinkageError e) {
                System.out.println(e + ", caused by " + e.getCause());
            } finally {
                // The clients' threads would keep the JVM alive.
                Runtime.getRuntime().halt(0);
            }
        }

        private static void createClients(String library, String factoryClass, String stageClass)
                throws ReflectiveOperationException {
            Object factory = method(factoryClass, "getFactory").invoke(null);
            Method createClient = method(factoryClass, "createClient");
            for (String cloud : List.of("S3", "AZURE", "GCS")) {
                Object stage = method(stageClass, "createStageInfo")
                        .invoke(null, cloud, "bucket/path", CREDENTIALS, "us-west-2", "localhost", "account", false);
                // After the stage and the number of threads, the encryption material and the session stay null.
                Object[] values = Arrays.copyOf(new Object[] {stage, 1}, createClient.getParameterCount());
                Object client = createClient.invoke(factory, values);
                System.out.println(library + ": " + client.getClass().getSimpleName());
            }
        }

        private static Method method(String type, String name) throws ClassNotFoundException {
            Method method = Arrays.stream(Class.forName(type).getMethods())
                    .filter(candidate -> candidate.getName().equals(name))
                    .findAny()
                    .orElseThrow(() -> new NoSuchMethodError(type + "." + name));
            method.setAccessible(true);
            return method;
        }
    }

    /** Java asks the proxy selector before it connects a socket, so this one ends the JVM before a connection opens. */
    private static final class NoConnections extends ProxySelector {
        @Override
        public List<Proxy> select(URI uri) {
            System.out.println("A client was about to connect to " + uri);
            Runtime.getRuntime().halt(1);
            return List.of();
        }

        @Override
        public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
    }

    @Test
    void theNarCarriesANoticeForEveryLibraryInIt() throws IOException {
        try (ZipFile nar = new ZipFile(Checkout.NAR.toFile())) {
            String notice = new String(
                    nar.getInputStream(nar.getEntry("META-INF/NOTICE")).readAllBytes(), UTF_8);
            List<String> entries = nar.stream().map(ZipEntry::getName).toList();

            assertThat(entries).contains("META-INF/LICENSE", "META-INF/licenses/LGPL-2.1.txt");
            assertThat(entries)
                    .filteredOn(name -> name.endsWith(".jar") && !name.contains("nifi-cdc"))
                    .isNotEmpty()
                    .allSatisfy(jar -> assertThat(notice).contains(jar.replaceFirst(".*/(.*?)-\\d[^/]*", "$1")));
        }
    }
}
