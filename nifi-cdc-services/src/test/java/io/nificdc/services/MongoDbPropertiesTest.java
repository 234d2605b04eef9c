package io.nificdc.services;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.nifi.reporting.InitializationException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MongoDbPropertiesTest {
    private static String faults(String uri, String user, String password, String mechanism)
            throws InitializationException {
        return ServicePropertiesTest.faults(
                new MongoDbSourceService(),
                Map.of(
                        "MongoDB Connection URI",
                        uri,
                        "MongoDB Username",
                        user,
                        "MongoDB Password",
                        password,
                        "MongoDB Authentication Mechanism",
                        mechanism));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        mongodb://127.0.0.1                                                | ``  | ``      | none
        ` "MongoDB://127.0.0.1:1, 127.0.0.1:2/shop?replicaSet=rs0&" `      | cdc | planted | ` Scram-Sha-256 `
        mongodb+srv://cluster.nowhere.invalid/?tlsCAFile=/no/such@file.pem | cdc | planted | ``
        mongodb://127.0.0.1/?tlsCertificateKeyFile=client.pem              | ``  | ``      | mongodb-x509""")
    void takesWhatPeopleTypeWithoutAskingTheNetwork(String uri, String user, String password, String mechanism)
            throws InitializationException {
        assertThat(faults(uri, user, password, mechanism)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        127.0.0.1:27017                                              | ``  | ``      | ``           | must be like mongodb://
        mongodb://cdc:planted@127.0.0.1                              | ``  | ``      | ``           | must hold no login
        mongodb://cdc:planted/?x@127.0.0.1                           | ``  | ``      | ``           | must hold no login
        mongodb://cdc:planted?x=y@127.0.0.1                          | ``  | ``      | ``           | must hold no login
        mongodb://127.0.0.1/?tlsCertificateKeyFilePassword=planted   | ``  | ``      | ``           | not kept secret
        mongodb://127.0.0.1/?authMechanismProperties=TOKEN:planted   | ``  | ``      | ``           | cloud credentials
        mongodb://127.0.0.1/?authMechanism=MONGODB-AWS               | ``  | ``      | ``           | need cloud credentials
        mongodb://127.0.0.1/?tls=true;AUTHMECHANISM=mongodb%2Doidc   | cdc | planted | SCRAM-SHA-1  | need cloud credentials
        mongodb://127.0.0.1                                          | ``  | ``      | MONGODB-OIDC | need cloud credentials
        mongodb://127.0.0.1                                          | ``  | ``      | Kerberos     | must be Automatic, None
        mongodb://127.0.0.1                                          | cdc | planted | None         | Mechanism is None
        mongodb://127.0.0.1                                          | cdc | ``      | ``           | needs both
        mongodb://127.0.0.1                                          | ``  | ``      | MONGODB-X509 | needs tlsCertificateKeyFile
        mongodb://127.0.0.1/?tlsAllowInvalidCertificates=true        | ``  | ``      | ``           | give tlsCAFile
        mongodb://127.0.0.1/?readPreference=closest                  | ``  | ``      | ``           | readpreference""")
    void explainsWhatItRefusesAndRepeatsNoSecret(
            String uri, String user, String password, String mechanism, String cause) throws InitializationException {
        assertThat(faults(uri, user, password, mechanism)).contains(cause).doesNotContain("planted");
    }
}
