package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.nificdc.api.topic.Broker;
import io.nificdc.testkit.source.Certificates;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where the registry's password may go. */
class RegistryTlsTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final List<String> requests = new CopyOnWriteArrayList<>();

    /** Connects to nothing yet. */
    private static Broker broker(String url, String user, String caFile) {
        Map<String, String> parameters = Map.of(
                "Kafka Bootstrap Servers",
                "127.0.0.1",
                "Kafka Value Format",
                "Avro",
                "Schema Registry URL",
                url,
                "Schema Registry Username",
                user,
                "Schema Registry Password",
                "planted",
                "Schema Registry CA File",
                caFile);
        return new Parameters(parameters).broker();
    }

    private static Object decode(String url, String caFile) {
        try (Broker broker = broker(url, "cdc", caFile)) {
            return broker.newFormat()
                    .values()
                    .decode("s", RegistryStandIn.frame(1, new byte[] {1}))
                    .getFirst()
                    .content();
        }
    }

    private void serve(HttpServer server) {
        server.createContext("/", http -> {
            try (http) {
                requests.add(http.getRequestURI().getPath());
                byte[] body = "{\"schema\":\"\\\"boolean\\\"\"}".getBytes(UTF_8);
                http.getResponseHeaders().add("Location", "/elsewhere");
                http.sendResponseHeaders(http.getRequestURI().getPath().startsWith("/moved") ? 307 : 200, body.length);
                http.getResponseBody().write(body);
            }
        });
        server.start();
    }

    @Test
    void theCertificateIsVerifiedAndNoRedirectIsFollowed(@TempDir Path folder) throws Exception {
        Certificates.make(folder)
                .openSsl(
                        "secret",
                        "pkcs12 -export -in server.pem -inkey server.key -out server.p12 -passout env:SECRET");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                KeyStore.getInstance(folder.resolve("server.p12").toFile(), "secret".toCharArray()),
                "secret".toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(ANY_PORT, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        serve(server);
        try {
            String url = "https://127.0.0.1:" + server.getAddress().getPort();
            String ca = folder.resolve("ca.pem").toString();
            for (String untrusted : List.of("", folder.resolve("foreign-ca.pem").toString())) {
                assertThatThrownBy(() -> decode(url, untrusted)).hasMessageContaining("in Schema Registry CA File");
            }
            assertThatThrownBy(() -> decode(url.replace("127.0.0.1", "localhost"), ca))
                    .hasMessageContaining("a host name that the certificate has");
            assertThatThrownBy(() -> decode(url, ca + ".missing")).hasMessageContaining("ca.pem.missing");
            assertThat(requests).isEmpty();

            assertThat(decode(url, ca)).isEqualTo(true);
            assertThatThrownBy(() -> decode(url + "/moved", ca)).hasMessageContaining("answered 307");
            assertThat(requests).containsExactly("/schemas/ids/1", "/moved/schemas/ids/1");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void loopbackNeedsNeitherTlsNorAScheme() throws Exception {
        HttpServer server = HttpServer.create(ANY_PORT, 0);
        serve(server);
        try {
            assertThat(decode("127.0.0.1:" + server.getAddress().getPort(), "")).isEqualTo(true);
        } finally {
            server.stop(0);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "http://registry.invalid, cdc, '', would show Schema Registry Password",
        "HTTP://localhost.invalid:8081, cdc, '', would show Schema Registry Password",
        "http://localhost, '', ca.pem, must begin with https://"
    })
    void httpIsRefusedWithALoginToAnotherHostOrWithACa(String url, String user, String caFile, String reason) {
        assertThatThrownBy(() -> broker(url, user, caFile))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("planted");
    }

    @ParameterizedTest
    @CsvSource({"registry.invalid:8081, cdc, ca.pem", "http://registry.invalid, '', ''"})
    void anotherHostGetsHttpsUnlessHttpIsWrittenOut(String url, String user, String caFile) {
        try (Broker broker = broker(url, user, caFile)) {
            assertThat(broker.newFormat()).isNotNull();
        }
    }
}
