package io.nificdc.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.NiFiApi;
import io.nificdc.flows.nifi.NiFiLogin;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.security.ssl.PemCertificateKeyStoreBuilder;
import org.apache.nifi.security.ssl.StandardSslContextBuilder;

/** What callers with and without credentials get from the NiFi of a running {@code ./cdc run}. */
final class LoginChecks {
    private final Command run;
    private final Path home;
    private final NiFiLogin login;
    private final int port;

    LoginChecks(Command run, Path home) throws IOException {
        this.run = run;
        this.home = home;
        this.login = new NiFiLogin(home);
        this.port = run.awaitCanvas().getPort();
    }

    void assertAll() throws Exception {
        assertThat(listeningAddresses(run.nifi()))
                .as("its one port, on 127.0.0.1")
                .containsExactly("0100007F:%04X".formatted(port));
        assertOnlyThePasswordOpensIt();
        assertOnlyTheOwnerReachesRowsAndParameters();
    }

    private void assertOnlyThePasswordOpensIt() throws Exception {
        String password = Files.readString(login.passwordFile()).strip();
        try (HttpClient stranger = withoutCertificate()) {
            for (String path : List.of("flow/process-groups/root", "flow/metrics/prometheus", "system-diagnostics")) {
                assertThat(send(stranger, request(path)).statusCode()).isEqualTo(401);
            }
            assertThatThrownBy(() -> new NiFiApi(port).get("flow/process-groups/root"))
                    .as("plain HTTP")
                    .hasCauseInstanceOf(IOException.class);
            assertThat(logIn(stranger, "cdc", "wrong").statusCode()).isEqualTo(400);
            assertThat(logIn(stranger, "prometheus", password).statusCode()).isEqualTo(400);

            String token = logIn(stranger, "cdc", password).body();
            assertThat(send(stranger, request("flow/parameter-contexts").header("Authorization", "Bearer " + token))
                            .body())
                    .contains("jdbc:mysql://127.0.0.1");
        }
        assertThat(run.output()).contains(login.passwordFile().toString()).doesNotContain(password);
        assertThat(run.nifi().info().commandLine().orElseThrow()).doesNotContain(password);
        assertThat(home.resolve("logs/nifi-app.log")).content(UTF_8).doesNotContain(password);
    }

    private void assertOnlyTheOwnerReachesRowsAndParameters() throws Exception {
        NiFiApi owner = new NiFiApi(port, login);
        String group = "process-groups/"
                + StringUtils.substringAfterLast(run.awaitCanvas().getFragment(), "/");
        String queue = DeployedFlow.id(
                owner.get("flow/" + group + "/status?recursive=true").findValue("connectionStatusSnapshot"));
        String listing = "flowfile-queues/" + queue + "/listing-requests";
        assertThat(owner.send("POST", listing, null).has("listingRequest")).isTrue();
        try (HttpClient prometheus = client(login.tlsOf(NiFiLogin.PROMETHEUS))) {
            Canvas.eventually()
                    .untilAsserted(() -> assertThat(send(prometheus, request("flow/metrics/prometheus"))
                                    .body())
                            .contains("counter_name=\"Looks\""));
            assertThat(send(prometheus, request(listing).POST(HttpRequest.BodyPublishers.noBody()))
                            .statusCode())
                    .isEqualTo(403);
            for (String path : List.of("flow/parameter-contexts", group + "/download")) {
                assertThat(send(prometheus, request(path)).body()).as(path).doesNotContain("jdbc:mysql://127.0.0.1");
            }
        }
    }

    private HttpClient withoutCertificate() throws IOException {
        try (InputStream server = Files.newInputStream(home.resolve("login/server.pem"))) {
            return client(new StandardSslContextBuilder()
                    .trustStore(new PemCertificateKeyStoreBuilder()
                            .inputStream(server)
                            .build())
                    .build());
        }
    }

    private static HttpClient client(SSLContext tls) {
        return HttpClient.newBuilder()
                .sslContext(tls)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + "/nifi-api/" + path));
    }

    private HttpResponse<String> logIn(HttpClient client, String user, String password) throws Exception {
        return send(
                client,
                request("access/token")
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString("username=" + user + "&password=" + password)));
    }

    private static HttpResponse<String> send(HttpClient client, HttpRequest.Builder request) throws Exception {
        return client.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
    }

    /** In Linux's tables of sockets, the columns 1, 3 and 9 are the address, the state and the inode. */
    private static List<String> listeningAddresses(ProcessHandle process) throws IOException {
        List<String> open = new ArrayList<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    open.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // A listening socket stays open, so this was none.
                }
            }
        }
        List<String> sockets = new ArrayList<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            sockets.addAll(Files.exists(table) ? Files.readAllLines(table) : List.of());
        }
        return sockets.stream()
                .map(line -> line.strip().split(" +"))
                .filter(socket -> socket[3].equals("0A") && open.contains("socket:[" + socket[9] + "]"))
                .map(socket -> socket[1])
                .toList();
    }
}
