package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which protocol the clients get. Nothing here connects. */
class ClientSettingsTest {
    private static ClientSettings settings(
            String servers, ClientSettings.Protocol chosen, String user, String properties) {
        return new ClientSettingsBuilder(servers)
                .login(ClientSettings.Mechanism.PLAIN, user, "planted")
                .with(properties, "")
                .build(chosen);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kafka://a.invalid     | AUTOMATIC      | ''  | ''                                     | SSL            | over verified TLS
            localhost, a.invalid  | AUTOMATIC      | cdc | ''                                     | SASL_SSL       | over verified TLS
            a.invalid             | AUTOMATIC      | ''  | sasl.mechanism=GSSAPI                  | SASL_SSL       | over verified TLS
            a.invalid             | AUTOMATIC      | ''  | ssl.endpoint.identification.algorithm= | SSL            | host name is not checked
            localhost, [::1]:9093 | AUTOMATIC      | ''  | ''                                     | PLAINTEXT      | on loopback
            127.0.0.1             | AUTOMATIC      | cdc | ''                                     | SASL_PLAINTEXT | on loopback
            127.0.0.1             | AUTOMATIC      | ''  | ssl.truststore.location=ca.p12         | SSL            | over verified TLS
            a.invalid             | PLAINTEXT      | ''  | ''                                     | PLAINTEXT      | can read the records
            a.invalid             | SASL_PLAINTEXT | cdc | ''                                     | SASL_PLAINTEXT | the records and the login
            a.invalid             | AUTOMATIC      | ''  | security.protocol=plaintext            | PLAINTEXT      | can read the records
            a.invalid             | PLAINTEXT      | cdc | security.protocol=SASL_SSL             | SASL_SSL       | over verified TLS
            """)
    void tlsIsOnUnlessAllBrokersAreLoopbackOrItIsTurnedOff(
            String servers,
            ClientSettings.Protocol chosen,
            String user,
            String properties,
            String protocol,
            String words) {
        ClientSettings settings = settings(servers, chosen, user, properties);
        assertThat(settings.withDefaults(Map.of())).containsEntry("security.protocol", protocol);
        assertThat(settings.protection()).contains(words);
        try (KafkaBroker broker = new KafkaBroker(
                settings, new RecordFormats(RecordFormats.Kind.JSON, RecordFormats.Kind.JSON, null, ""))) {
            assertThat(broker.tlsWarning().isPresent()).isEqualTo(words.contains("the records"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SASL_SSL  | security.protocol=SASL_PLAINTEXT                           | does not agree
            AUTOMATIC | security.protocol=TLS                                      | does not agree
            AUTOMATIC | security.protocol=SSL                                      | Kafka SASL Username is set
            PLAINTEXT | ''                                                         | Kafka SASL Username is set
            AUTOMATIC | sasl.oauthbearer.token.endpoint.url=HTTP://login.invalid/t | with https://
            """)
    void whatWouldTakeProtectionAwayIsRefused(ClientSettings.Protocol chosen, String properties, String reason) {
        assertThatThrownBy(() -> settings("a.invalid", chosen, "cdc", properties))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("planted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sasl.mechanism=AWS_MSK_IAM                                                                   | MSK IAM
            sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;                       | MSK IAM
            sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler | MSK IAM
            sasl.login.callback.handler.class=com.example.Handler                                        | not included
            sasl.jaas.config=com.example.OwnLoginModule required password=planted;                       | com.example.OwnLoginModule is not included
            sasl.mechanism=planted                                                                       | must be one of
            sasl.mechanism=oauthbearer                                                                   | needs sasl.oauthbearer.token.endpoint.url
            sasl.mechanism=OAUTHBEARER&sasl.oauthbearer.token.endpoint.url=https://127.0.0.1/planted     | -Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=
            """)
    void aLoginThatCannotWorkIsRefusedByName(String properties, String reason) {
        assertThatThrownBy(() -> new ClientSettingsBuilder("127.0.0.1")
                        .with("", properties.replace('&', '\n'))
                        .build(ClientSettings.Protocol.AUTOMATIC))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("planted");
    }

    /** Like the NAR, and unlike the module that runs brokers, this module has no jose4j. */
    @Test
    void oauthNeedsNoLibraryOfTheBroker(@TempDir Path folder) throws IOException {
        String claims =
                Base64.getUrlEncoder().encodeToString("{\"sub\":\"cdc\",\"iat\":1,\"exp\":9999999999}".getBytes(UTF_8));
        Path token = Files.writeString(folder.resolve("token"), "e30." + claims + ".x");
        String lines = "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=" + token.toUri();
        SaslLogins.systemProperties(lines).forEach(System::setProperty);
        try {
            AdminClientConfig config =
                    new AdminClientConfig(settings("127.0.0.1", ClientSettings.Protocol.AUTOMATIC, "", lines)
                            .withDefaults(Map.of()));

            assertThatCode(() -> ClientUtils.createChannelBuilder(config, Time.SYSTEM, new LogContext())
                            .close())
                    .doesNotThrowAnyException();
        } finally {
            SaslLogins.systemProperties(lines).keySet().forEach(System::clearProperty);
        }
    }
}
