package io.nificdc.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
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
            a.invalid             | AUTOMATIC      | ''  | sasl.mechanism=OAUTHBEARER             | SASL_SSL       | over verified TLS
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
        assertThat(settings.over(Map.of())).containsEntry("security.protocol", protocol);
        assertThat(settings.protection()).contains(words);
        try (KafkaBroker broker =
                new KafkaBroker(settings, new Formats(Formats.Kind.JSON, Formats.Kind.JSON, null, ""))) {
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
}
