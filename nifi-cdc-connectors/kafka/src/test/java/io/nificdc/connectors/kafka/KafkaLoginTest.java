package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.TopicSelection;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.kafka.LocalKafka;
import io.nificdc.servers.kafka.OrderEvents;
import io.nificdc.servers.process.ServerProcess;
import io.nificdc.testkit.source.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class KafkaLoginTest {
    private static final String PASSWORD = "planted \"pass\\word\";";

    @TempDir
    Path folder;

    private static List<CheckResult> check(Map<String, String> parameters) {
        try (Broker broker = new Parameters(parameters).broker()) {
            return broker.check(TopicSelection.parse("orders"));
        }
    }

    /** Writes the public key, for the broker. */
    private static String signToken(Path keys) throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        Files.writeString(
                keys,
                "{\"keys\":[{\"kty\":\"RSA\",\"kid\":\"k\",\"e\":\"AQAB\",\"n\":\"%s\"}]}"
                        .formatted(base64.encodeToString(
                                ((RSAPublicKey) pair.getPublic()).getModulus().toByteArray())));
        String signed = Stream.of(
                        "{'alg':'RS256','kid':'k'}",
                        "{'sub':'cdc','aud':'kafka','iss':'test','iat':1,'exp':9999999999}")
                .map(part -> base64.encodeToString(part.replace('\'', '"').getBytes(UTF_8)))
                .collect(joining("."));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(pair.getPrivate());
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + base64.encodeToString(signature.sign());
    }

    /** A token endpoint on loopback gives the token for the client's secret. */
    private static List<CheckResult> checkWithOAuth(Map<String, String> parameters, String token) throws IOException {
        HttpServer endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        endpoint.createContext("/", http -> {
            try (http) {
                boolean admitted = ("Basic " + Base64.getEncoder().encodeToString("cdc:planted".getBytes(UTF_8)))
                        .equals(http.getRequestHeaders().getFirst("Authorization"));
                http.sendResponseHeaders(admitted ? 200 : 401, 0);
                http.getResponseBody().write(("{\"access_token\":\"" + token + "\"}").getBytes(UTF_8));
            }
        });
        endpoint.start();
        String lines =
                "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.client.credentials.client.id=cdc\nsasl.oauthbearer.token.endpoint.url=http://127.0.0.1:"
                        + endpoint.getAddress().getPort() + "/token";
        SaslLogins.systemProperties(lines).forEach(System::setProperty);
        try {
            return check(with(
                    parameters,
                    Map.of(
                            "Kafka SASL Username", "",
                            "Kafka Client Properties", lines,
                            "Kafka Secret Client Properties",
                                    "sasl.oauthbearer.client.credentials.client.secret=planted")));
        } finally {
            SaslLogins.systemProperties(lines).keySet().forEach(System::clearProperty);
            endpoint.stop(0);
        }
    }

    private static Map<String, String> with(Map<String, String> parameters, Map<String, String> changes) {
        Map<String, String> changed = new HashMap<>(parameters);
        changed.putAll(changes);
        return changed;
    }

    @Test
    void aBrokerThatIsNotNamedAsLoopbackIsReachedWithoutTlsOnlyWhenThatIsAskedFor() throws Exception {
        int tunnel = ServerProcess.freePort();
        try (LocalKafka unused = new LocalKafka(
                folder.resolve("kafka"),
                ",TUNNEL://127.0.0.1:" + tunnel,
                "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,TUNNEL:PLAINTEXT\n"
                        + "inter.broker.listener.name=TUNNEL\nadvertised.listeners=TUNNEL://"
                        + Certificates.NOT_NAMED_AS_LOOPBACK + ":" + tunnel)) {
            Map<String, String> tunnelled =
                    Map.of("Kafka Bootstrap Servers", "127.0.0.1:" + tunnel, "Kafka Topics", "orders");
            Map<String, String> direct = Map.of(
                    "Kafka Bootstrap Servers",
                    Certificates.NOT_NAMED_AS_LOOPBACK + ":" + tunnel,
                    "Kafka Client Properties",
                    "default.api.timeout.ms=2000\nrequest.timeout.ms=2000");
            Map<String, String> advice = Map.of("Kafka Security Protocol", "PLAINTEXT", "Kafka Client Properties", "");

            for (Map<String, String> refused : List.of(tunnelled, direct)) {
                assertThat(check(refused)).singleElement().asString().contains("Kafka Security Protocol to PLAINTEXT");
                assertThat(check(with(refused, advice)).getFirst().explanation())
                        .contains("answers", "without TLS");
            }
            try (RunningLoader loading =
                    new RunningLoader(tunnelled, new DuckDbCopy(folder.resolve("copy.duckdb")).warehouse())) {
                loading.awaitReport("advertises the broker " + Certificates.NOT_NAMED_AS_LOOPBACK);
                assertThat(loading.flushes).isEmpty();
            }
        }
    }

    @Test
    void saslAndClientCertificatesWorkOverVerifiedTls() throws Exception {
        Path files = Certificates.make(folder).folder();
        Files.writeString(
                files.resolve("broker.pem"),
                Files.readString(files.resolve("server.key")) + Files.readString(files.resolve("server.pem")));
        String token = signToken(files.resolve("keys.json"));
        int sasl = ServerProcess.freePort();
        int mutual = ServerProcess.freePort();
        try (LocalKafka kafka = new LocalKafka(
                        folder.resolve("kafka"),
                        ",SASL_SSL://127.0.0.1:" + sasl + ",SSL://127.0.0.1:" + mutual,
                        """
                ssl.keystore.type=PEM
                ssl.keystore.location=$/broker.pem
                ssl.truststore.type=PEM
                ssl.truststore.location=$/ca.pem
                listener.name.ssl.ssl.client.auth=required
                sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512,OAUTHBEARER
                listener.name.sasl_ssl.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;
                listener.name.sasl_ssl.oauthbearer.sasl.server.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler
                sasl.oauthbearer.jwks.endpoint.url=file:$/keys.json
                sasl.oauthbearer.expected.audience=kafka
                sasl.oauthbearer.expected.issuer=test
                listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_cdc="plain";
                listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
                """.replace("$", files.toString()),
                        "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=file:" + files.resolve("keys.json"));
                OrderEvents orders = new OrderEvents(kafka, "orders", 1)) {
            kafka.admin()
                    .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                            "cdc", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD)))
                    .all()
                    .get();
            Map<String, String> plain = Map.of(
                    "Kafka Bootstrap Servers",
                    "127.0.0.1:" + sasl,
                    "Kafka CA File",
                    files.resolve("ca.pem").toString(),
                    "Kafka SASL Username",
                    "cdc",
                    "Kafka SASL Password",
                    "plain",
                    "Kafka Topics",
                    "orders",
                    "Buffer Flush Time",
                    "100 millis");
            Map<String, String> scram =
                    with(plain, Map.of("Kafka SASL Mechanism", "scram-sha-512", "Kafka SASL Password", PASSWORD));
            assertThat(check(plain)).allMatch(CheckResult::passed);
            assertThat(check(with(plain, Map.of("Kafka SASL Password", PASSWORD)))
                            .toString())
                    .contains("Authentication failed", "Check the login")
                    .doesNotContain("planted");
            assertThat(check(with(
                                    plain,
                                    Map.of(
                                            "Kafka CA File",
                                            files.resolve("foreign-ca.pem").toString())))
                            .toString())
                    .contains("SSL handshake failed", "Kafka CA File");
            assertThat(check(with(plain, Map.of("Kafka CA File", "", "Kafka Security Protocol", "SASL_SSL")))
                            .toString())
                    .contains("SSL handshake failed", "Kafka CA File");
            assertThat(check(with(plain, Map.of("Kafka Bootstrap Servers", "localhost:" + sasl)))
                            .toString())
                    .contains("SSL handshake failed", "host names");
            assertThat(check(with(
                            plain,
                            Map.of(
                                    "Kafka Bootstrap Servers",
                                    "127.0.0.1:" + mutual,
                                    "Kafka SASL Username",
                                    "",
                                    "Kafka Key Store File",
                                    files.resolve("client.p12").toString(),
                                    "Kafka Key Store Password",
                                    Certificates.KEY_STORE_PASSWORD))))
                    .allMatch(CheckResult::passed);

            assertThat(checkWithOAuth(plain, token)).allMatch(CheckResult::passed);

            orders.write(10);
            Copy copy = new DuckDbCopy(folder.resolve("copy.duckdb"));
            try (RunningLoader loading = new RunningLoader(scram, copy.warehouse())) {
                TopicTestBase.eventually().until(() -> LocalKafka.isLoaded(kafka.ends("orders"), loading.status));
            }
            assertThat(orders.compare(copy).differences()).isEmpty();
        }
    }
}
