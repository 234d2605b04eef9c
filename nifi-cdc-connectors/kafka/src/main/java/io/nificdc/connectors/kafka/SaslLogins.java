package io.nificdc.connectors.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.ClientJwtValidator;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;

/**
 * Validates and completes the SASL logins that are set through client properties. Its methods throw
 * {@link IllegalArgumentException}, with a message for the user.
 */
public final class SaslLogins {
    static final String TOKEN_URL = SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
    private static final String OAUTH = OAuthBearerLoginModule.OAUTHBEARER_MECHANISM;
    private static final List<String> MECHANISMS = List.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", OAUTH, "GSSAPI");
    private static final Pattern MSK_IAM = Pattern.compile("(?i)AWS.MSK.IAM|software\\.amazon\\.msk\\.");
    private static final Pattern MODULE = Pattern.compile("\\s*([\\w.]+LoginModule)\\s");
    private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
    private static final String ALLOWED_FILES = "org.apache.kafka.sasl.oauthbearer.allowed.files";

    /**
     * Maps client properties to system properties. Kafka's client uses the URL or file in such a client property only
     * if the system property lists it.
     */
    private static final Map<String, String> ALLOWED_BY = Map.of(
            TOKEN_URL,
            ALLOWED_URLS,
            SaslConfigs.SASL_OAUTHBEARER_ASSERTION_FILE,
            ALLOWED_FILES,
            SaslConfigs.SASL_OAUTHBEARER_ASSERTION_PRIVATE_KEY_FILE,
            ALLOWED_FILES,
            SaslConfigs.SASL_OAUTHBEARER_ASSERTION_TEMPLATE_FILE,
            ALLOWED_FILES);

    private SaslLogins() {}

    /**
     * Returns the system properties that a JVM needs for these client properties. Only the program that starts the JVM
     * may set them.
     */
    public static Map<String, String> systemProperties(String clientLines) {
        return PropertyLines.parse(clientLines).entrySet().stream()
                .filter(line -> ALLOWED_BY.containsKey(line.getKey()))
                .collect(toMap(
                        line -> requireNonNull(ALLOWED_BY.get(line.getKey())),
                        Map.Entry::getValue,
                        (one, other) -> one + "," + other));
    }

    public static void refuseMskIam(String setting) {
        if (MSK_IAM.matcher(setting).find()) {
            throw new IllegalArgumentException(
                    "the login with MSK IAM (AWS_MSK_IAM) is not supported, since its library is not included. Use the cluster's listener for SASL/SCRAM with SCRAM-SHA-512, or that for client certificates");
        }
    }

    /** Refuses a login that cannot work, and adds what OAUTHBEARER needs. */
    static void complete(Map<String, Object> values) {
        Matcher module = MODULE.matcher(text(values, SaslConfigs.SASL_JAAS_CONFIG));
        if (module.lookingAt()) {
            requireIncluded(module.group(1));
        }
        String mechanism = text(values, SaslConfigs.SASL_MECHANISM).toUpperCase(Locale.ROOT);
        if (mechanism.isEmpty()) {
            return;
        }
        if (!MECHANISMS.contains(mechanism)) {
            throw new IllegalArgumentException("sasl.mechanism must be one of " + String.join(", ", MECHANISMS));
        }
        values.put(SaslConfigs.SASL_MECHANISM, mechanism);
        if (mechanism.equals(OAUTH)) {
            completeOAuth(values);
        }
    }

    private static void requireIncluded(String module) {
        try {
            Class.forName(module, /* initialize= */ false, SaslLogins.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "the login module " + module + " is not included. Use Kafka's own for "
                            + String.join(", ", MECHANISMS),
                    e);
        }
    }

    private static void completeOAuth(Map<String, Object> values) {
        if (!values.containsKey(TOKEN_URL)) {
            throw new IllegalArgumentException("OAUTHBEARER needs " + TOKEN_URL + " in Kafka Client Properties");
        }
        ALLOWED_BY.forEach((property, list) -> {
            if (values.containsKey(property)
                    && Stream.of(System.getProperty(list, "").split(","))
                            .map(String::strip)
                            .noneMatch(text(values, property)::equals)) {
                throw new IllegalArgumentException(
                        "for OAUTHBEARER, Kafka's client needs the value of " + property
                                + " in the system property " + list + ". Add the line java.arg."
                                + StringUtils.substringAfterLast(list, ".") + "=-D" + list
                                + "=<that value> to conf/bootstrap.conf on every node, and restart NiFi. ./cdc run does this for a value in Kafka Client Properties");
            }
        });
        values.putIfAbsent(SaslConfigs.SASL_JAAS_CONFIG, OAuthBearerLoginModule.class.getName() + " required;");
        // Kafka's default handler makes up unsigned tokens.
        values.putIfAbsent(
                SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS, OAuthBearerLoginCallbackHandler.class.getName());
        // Kafka's default validator needs jose4j, which only brokers have.
        values.putIfAbsent(SaslConfigs.SASL_OAUTHBEARER_JWT_VALIDATOR_CLASS, ClientJwtValidator.class.getName());
    }

    private static String text(Map<String, Object> values, String name) {
        return Objects.toString(values.get(name), "");
    }
}
