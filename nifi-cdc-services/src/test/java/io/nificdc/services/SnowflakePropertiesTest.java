package io.nificdc.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.snowflake.load.classic.ClassicLimits;
import io.nificdc.connectors.snowflake.login.Account;
import io.nificdc.connectors.snowflake.login.Credential;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.ManagedCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnowflakePropertiesTest {
    private static final KeyPair KEYS = generate("RSA");

    private static KeyPair generate(String algorithm) {
        try {
            return KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String pem(Object key) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(key);
        }
        return text.toString();
    }

    private static String pkcs8(ASN1ObjectIdentifier cipher) throws Exception {
        return pem(new JcaPKCS8Generator(
                KEYS.getPrivate(),
                cipher == null
                        ? null
                        : new JceOpenSSLPKCS8EncryptorBuilder(cipher)
                                .setProvider(new BouncyCastleProvider())
                                .setPassword("hunter2".toCharArray())
                                .build()));
    }

    /** Names and values in turn. */
    private static Map<String, String> settings(String... changes) throws Exception {
        Map<String, String> settings = new HashMap<>(Map.of(
                "Destination Database",
                "REPLICA",
                "Snowflake Account Identifier",
                "org-acc",
                "Snowflake Username",
                "cdc",
                "Snowflake Private Key",
                pkcs8(null)));
        for (int i = 0; i < changes.length; i += 2) {
            settings.put(changes[i], changes[i + 1]);
        }
        return settings;
    }

    private static SnowflakeLogin login(String... changes) throws Exception {
        Map<String, String> settings = settings(changes);
        return SnowflakeLoginProperties.read(
                property -> settings.get(property.getName()),
                Map.of("SNOWFLAKE_HOST", "ab1.eu.snowflakecomputing.com", "SNOWFLAKE_ACCOUNT", "AB1"));
    }

    private static String faults(String... changes) throws Exception {
        return ServicePropertiesTest.faults(new SnowflakeDestinationService(), settings(changes));
    }

    @Test
    void aKeyIsReadHoweverItWasPastedOrSaved(@TempDir Path folder) throws Exception {
        List<UnaryOperator<String>> pastings = List.of(
                key -> key,
                key -> key.replace("\n", " "),
                key -> key.replace("\n", ""),
                key -> "\"" + key.replace("\n", "\\n") + "\"",
                key -> "  " + key.replace("\n", "\r\n    "),
                key -> key.replaceAll("-----.*", ""),
                key -> "Bag Attributes\n  name: x\n" + key
                        + "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n");
        List<SnowflakeLogin> logins = new ArrayList<>();
        for (String key : List.of(
                pkcs8(null),
                pem(KEYS.getPrivate()),
                pkcs8(PKCS8Generator.DES3_CBC),
                pkcs8(PKCS8Generator.AES_256_CBC),
                pkcs8(PKCS8Generator.PBE_SHA1_3DES))) {
            for (UnaryOperator<String> pasting : pastings) {
                logins.add(login(
                        "Snowflake Private Key", pasting.apply(key), "Snowflake Private Key Password", "hunter2"));
            }
            Path file = Files.writeString(folder.resolve("my key.p8"), "\uFEFF" + key);
            logins.add(login(
                    "Snowflake Private Key",
                    "",
                    "Snowflake Private Key File",
                    " '" + file + "' ",
                    "Snowflake Private Key Password",
                    "hunter2"));
        }

        assertThat(logins)
                .map(login -> ((KeyPairCredential) login.credential()).publicKey())
                .containsOnly(
                        Base64.getEncoder().encodeToString(KEYS.getPublic().getEncoded()));
    }

    @Test
    void aKeyThatCannotWorkIsExplainedWithoutShowingIt() throws Exception {
        String key = pkcs8(null);
        String encrypted = pkcs8(PKCS8Generator.AES_256_CBC);
        Map.of(
                        "is encrypted",
                        faults("Snowflake Private Key", encrypted),
                        "does not open",
                        faults("Snowflake Private Key", encrypted, "Snowflake Private Key Password", "hunter2 "),
                        "public key",
                        faults("Snowflake Private Key", pem(KEYS.getPublic())),
                        "not an RSA key",
                        faults(
                                "Snowflake Private Key",
                                pem(new JcaPKCS8Generator(generate("EC").getPrivate(), null))),
                        "not a whole private key",
                        faults("Snowflake Private Key", key.substring(0, 900)),
                        "Give all of",
                        faults("Snowflake Private Key", "-----BEGIN PRIVATE KEY----- -----END PRIVATE KEY-----"),
                        "over 64 KB",
                        faults("Snowflake Private Key", key.repeat(100)),
                        "exactly one of",
                        faults("Snowflake Private Key File", "key.p8"),
                        "takes a path",
                        faults("Snowflake Private Key", "", "Snowflake Private Key File", key),
                        "cannot be read",
                        faults("Snowflake Private Key", "", "Snowflake Private Key File", "missing.p8"))
                .forEach((words, fault) -> assertThat(fault)
                        .contains(words)
                        .doesNotContain("hunter2", key.substring(100, 130), encrypted.substring(200, 230)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                " MyOrg-My_Account |standard|MYORG-MY_ACCOUNT|myorg-my-account",
                "MYORG.PRIME|STANDARD|MYORG-PRIME|myorg-prime",
                "https://org-acc.snowflakecomputing.com/|Private Connectivity|ORG-ACC|org-acc.privatelink",
                "xy12345.us-east-1|STANDARD|XY12345|xy12345.us-east-1",
                "xy12345.uksouth.azure.privatelink|PRIVATE_CONNECTIVITY|XY12345|xy12345.uksouth.azure.privatelink"
            })
    void theAddressFollowsFromTheAccount(String typed, String strategy, String name, String host) throws Exception {
        assertThat(login("Snowflake Account Identifier", typed, "Snowflake Connection Strategy", strategy)
                        .account())
                .isEqualTo(new Account(name, URI.create("https://" + host + ".snowflakecomputing.com")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "Ingestion Method| snowpipe  streaming classic |",
                "Ingestion Method|Snowpipe|Staged Files",
                "Table Storage Format|Iceberg|",
                "Snowflake URL Override| acc.snowflakecomputing.cn |",
                "Snowflake URL Override|http://acc.example.com|with https",
                "Snowflake URL Override|https://me:hunter2@acc.example.com|no path, login or options",
                "Snowflake Proxy URL| Proxy.example.com:3128/ |",
                "Snowflake Proxy URL|http://[::1]:3128|",
                "Snowflake Proxy URL|\"proxy:3128\"|",
                "Snowflake Proxy Username|me|set Snowflake Proxy URL too",
                "Snowflake Proxy URL|http://proxy.example.com|with a port",
                "Snowflake Proxy URL|http://proxy.example.com:99999|with a port",
                "Snowflake Proxy URL|https://proxy.example.com:3128|begins with http",
                "Snowflake Proxy URL|http://me:hunter2@proxy.example.com:3128|no login",
                "Snowflake Account Identifier|https://example.com/org/acc|myorg-myaccount",
                "Snowflake Username| |Snowflake Username must be set",
                "Snowflake Authentication Strategy|snowflake managed|only inside Openflow"
            })
    void aSettingWorksOrIsExplained(String property, String value, String fault) throws Exception {
        assertThat(faults(property, value))
                .matches(fault == null ? "" : ".*" + fault + ".*")
                .doesNotContain("hunter2");
    }

    @Test
    void theManagedTokenGoesToTheRuntimesOwnAccountAndNotByTheClassicService(@TempDir Path runtime) throws Exception {
        assertThat(login("Snowflake Authentication Strategy", "SNOWFLAKE_MANAGED")
                        .account())
                .isEqualTo(new Account("AB1", URI.create("https://ab1.eu.snowflakecomputing.com")));
        assertThat(ClassicLimits.obstacle(login("Snowflake Authentication Strategy", "SNOWFLAKE_MANAGED"))
                        .orElseThrow())
                .contains("Classic cannot use the SNOWFLAKE_MANAGED token");

        Files.writeString(
                Files.createDirectory(runtime.resolve("serviceaccount")).resolve("token"), "abc\n");
        Credential workload = new ManagedCredential(runtime);
        assertThat(workload.bearerToken(login().account(), "")).isEqualTo("WIF.OIDC.abc");
        assertThat(workload.jdbcProperties())
                .containsEntry("authenticator", "workload_identity")
                .containsEntry("token", "abc");
    }

    @Test
    void aConnectorThatIsInstalledKeepsItsControlSchema() throws Exception {
        SnowflakeDestinationService service = new SnowflakeDestinationService();
        TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
        runner.addControllerService("service", service, settings("Control Schema", " _nifi_cdc_eu "));
        runner.enableControllerService(service);

        assertThat(service.destination(Optional.empty()).controlSchema()).isEqualTo("_NIFI_CDC_EU");
        assertThat(service.destination(Optional.of("_NIFI_CDC")).controlSchema())
                .isEqualTo("_NIFI_CDC");
        assertThat(service.minimumMergeInterval()).hasMinutes(5);
    }

    @ParameterizedTest
    @CsvSource({
        "Control Schema, a.b, letters",
        "Control Schema, _NIFI_CDC_STAGING, may not end in",
        "Concurrent Merge Statements, 0, from 1 to 64",
        "Minimum Merge Interval, 5, with its unit"
    })
    void aMistypedSettingIsExplained(String name, String value, String fault) throws Exception {
        assertThat(ServicePropertiesTest.faults(new SnowflakeDestinationService(), settings(name, value)))
                .contains(fault);
    }

    @ParameterizedTest
    @CsvSource({
        "Ingestion Method, Snowpipe Streaming Classic, would bypass",
        "Snowflake Proxy Username, me, or neither",
        "Snowflake URL Override, http://127.0.0.1:1, on their way to the proxy"
    })
    void aSettingThatDoesNotGoWithAProxyIsExplained(String name, String value, String fault) throws Exception {
        assertThat(faults("Snowflake Proxy URL", "proxy.invalid:3128", name, value))
                .contains(fault);
    }
}
