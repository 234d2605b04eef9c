package io.nificdc.connectors.kafka;

import io.nificdc.connectors.tls.Loopback;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** What all Kafka clients of a connector are given. Its methods throw {@link IllegalArgumentException}, with a message for the user. Not a record, whose text would show secrets. */
public final class ClientSettings {
    private static final Pattern SERVER =
            Pattern.compile("(?:\\w+://)?((?:[\\w.-]+|\\[[\\p{XDigit}:.]+]))(?::(\\d{1,5}))?/?");
    private static final int USUAL_PORT = 9092;

    /** Exactly once rests on these. */
    private static final Map<String, String> OURS = Map.of(
            "bootstrap.servers", "Set Kafka Bootstrap Servers",
            "group.id", "Set Kafka Consumer Group ID",
            "auto.offset.reset", "Set Kafka Auto Offset Reset",
            "key.deserializer", "Set Kafka Key Format",
            "value.deserializer", "Set Kafka Value Format",
            "enable.auto.commit", "Offsets are committed once their rows are stored",
            "isolation.level", "Only committed records are read",
            "acks", "Dead letters wait for all replicas");

    private static final String PROTOCOL = "security.protocol";
    private static final String TOKEN_URL = "sasl.oauthbearer.token.endpoint.url";

    public enum Protocol {
        /** SASL if there is a login, and TLS unless all brokers are on loopback. */
        AUTOMATIC,
        PLAINTEXT,
        SSL,
        SASL_PLAINTEXT,
        SASL_SSL;

        static Protocol of(boolean sasl, boolean tls) {
            if (sasl) {
                return tls ? SASL_SSL : SASL_PLAINTEXT;
            }
            return tls ? SSL : PLAINTEXT;
        }

        boolean hasTls() {
            return this == SSL || this == SASL_SSL;
        }

        boolean hasSasl() {
            return this == SASL_PLAINTEXT || this == SASL_SSL;
        }
    }

    public enum Mechanism {
        PLAIN,
        SCRAM_SHA_256,
        SCRAM_SHA_512
    }

    private final Map<String, Object> values = new HashMap<>();

    /** The parameters that are set and have no effect without SASL, or without TLS. */
    private final List<String> needSasl = new ArrayList<>();

    private final List<String> needTls = new ArrayList<>();
    private Protocol protocol = Protocol.AUTOMATIC;
    private boolean onlyLoopback;

    /** The settings are whole once {@link #protocol(Protocol)} has been called, which comes last. */
    public ClientSettings(String servers) {
        values.put("bootstrap.servers", parseServers(servers));
        values.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
    }

    public static String parseServers(String typed) {
        List<String> servers = new ArrayList<>();
        for (String entry : StringUtils.split(typed, ",; \t\r\n\"'")) {
            Matcher server = SERVER.matcher(entry);
            if (!server.matches()) {
                throw new IllegalArgumentException(
                        "it must be a list such as broker1:9092, broker2:9092, with no login");
            }
            servers.add(server.group(1) + ":" + Objects.toString(server.group(2), Integer.toString(USUAL_PORT)));
        }
        if (servers.isEmpty()) {
            throw new IllegalArgumentException("it must name a broker, such as broker1:9092");
        }
        return String.join(",", servers);
    }

    public ClientSettings login(Mechanism mechanism, String user, String password) {
        if (!user.isBlank()) {
            needSasl.add("Kafka SASL Username");
            values.put("sasl.mechanism", mechanism.name().replace('_', '-'));
            values.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security."
                            + (mechanism == Mechanism.PLAIN ? "plain.PlainLoginModule" : "scram.ScramLoginModule")
                            + " required username=" + quoted(user.strip()) + " password=" + quoted(password) + ";");
        }
        return this;
    }

    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    public ClientSettings tls(String caFile, String keyStoreFile, String keyStorePassword) {
        if (!caFile.isEmpty()) {
            needTls.add("Kafka CA File");
            values.putAll(Map.of("ssl.truststore.type", "PEM", "ssl.truststore.location", caFile));
        }
        if (!keyStoreFile.isEmpty()) {
            needTls.add("Kafka Key Store File");
            values.putAll(Map.of(
                    "ssl.keystore.type",
                    "PKCS12",
                    "ssl.keystore.location",
                    keyStoreFile,
                    "ssl.keystore.password",
                    keyStorePassword));
        }
        return this;
    }

    /** Any other client property, as lines of name=value. */
    public ClientSettings with(String plainLines, String secretLines) {
        Map<String, String> plain = PropertyLines.parse(plainLines);
        plain.keySet().stream()
                .filter(name -> typeOf(name) == ConfigDef.Type.PASSWORD)
                .findAny()
                .ifPresent(secret -> {
                    throw new IllegalArgumentException(
                            secret + " is a secret. Give it in Kafka Secret Client Properties");
                });
        plain.putAll(PropertyLines.parse(secretLines));
        plain.forEach(this::put);
        return this;
    }

    public ClientSettings protocol(Protocol chosen) {
        boolean hasLogin = values.containsKey("sasl.jaas.config") || values.containsKey("sasl.mechanism");
        protocol = values.containsKey(PROTOCOL) ? protocolOfProperties(chosen) : chosen;
        if (protocol == Protocol.AUTOMATIC) {
            onlyLoopback = isOnLoopback() && values.keySet().stream().noneMatch(name -> name.startsWith("ssl."));
            protocol = Protocol.of(hasLogin, !onlyLoopback);
        }
        values.put(PROTOCOL, protocol.name());
        requireEffect(needSasl, protocol.hasSasl(), "SASL_PLAINTEXT");
        requireEffect(needTls, protocol.hasTls(), "SSL");
        if (protocol.hasSasl() && !hasLogin) {
            throw new IllegalArgumentException(
                    "SASL needs Kafka SASL Username, or sasl.jaas.config in Kafka Secret Client Properties");
        }
        return this;
    }

    /** Pasted properties often name the protocol, and may do so unless they take away the TLS that was asked for. */
    private Protocol protocolOfProperties(Protocol chosen) {
        Protocol given = EnumUtils.getEnumIgnoreCase(Protocol.class, String.valueOf(values.get(PROTOCOL)));
        if (given == null || (chosen.hasTls() && !given.hasTls())) {
            throw new IllegalArgumentException(PROTOCOL
                    + " in the client properties does not agree with Kafka Security Protocol. Take that line out");
        }
        return given;
    }

    /** A setting that would have no effect must not look like protection. */
    private static void requireEffect(List<String> parameters, boolean hasEffect, String otherProtocol) {
        if (!hasEffect && !parameters.isEmpty()) {
            throw new IllegalArgumentException(parameters.getFirst()
                    + " is set, so Kafka Security Protocol must be Automatic, " + otherProtocol + " or SASL_SSL");
        }
    }

    private static boolean isHttpToAnotherHost(String url) {
        try {
            return Strings.CI.startsWith(url, "http:") && !Loopback.is(new URI(url).getHost());
        } catch (URISyntaxException e) {
            return true;
        }
    }

    private void put(String name, String value) {
        if (OURS.containsKey(name)) {
            throw new IllegalArgumentException(name + " cannot be set as a client property. " + OURS.get(name));
        }
        if (name.equals(TOKEN_URL) && isHttpToAnotherHost(value)) {
            throw new IllegalArgumentException(
                    "http would show the client's secret and its token to the network. Begin " + TOKEN_URL
                            + " with https://");
        }
        ConfigDef.Type type = typeOf(name);
        try {
            if (type != null) {
                ConfigDef.parseType(name, value, type);
            }
        } catch (ConfigException e) {
            throw new IllegalArgumentException(
                    "the value of " + name + " is no " + String.valueOf(type).toLowerCase(Locale.ROOT), e);
        }
        values.put(name, value);
    }

    private static ConfigDef.@Nullable Type typeOf(String name) {
        return Optional.ofNullable(ConsumerConfig.configDef().configKeys().get(name))
                .map(key -> key.type)
                .orElse(null);
    }

    String servers() {
        return String.valueOf(values.get("bootstrap.servers"));
    }

    private boolean isOnLoopback() {
        return Stream.of(StringUtils.split(servers(), ',')).allMatch(server -> Loopback.is(Utils.getHost(server)));
    }

    /** Whether TLS is off for no other reason than that the bootstrap servers are on loopback. */
    boolean isOnlyForLoopback() {
        return onlyLoopback;
    }

    Protocol protocol() {
        return protocol;
    }

    /** How the connection is protected, to end a sentence. */
    String protection() {
        if (protocol.hasTls()) {
            return "".equals(values.get("ssl.endpoint.identification.algorithm"))
                    ? "over TLS, but its host name is not checked, since ssl.endpoint.identification.algorithm is empty"
                    : "over verified TLS";
        }
        return isOnLoopback()
                ? "on loopback, without TLS"
                : "without TLS, since the protocol is set to " + protocol + ". The network can read the records"
                        + (protocol.hasSasl() ? " and the login" : "");
    }

    /** The user's settings win over the defaults. */
    Map<String, Object> over(Map<String, Object> defaults) {
        Map<String, Object> all = new HashMap<>(defaults);
        all.putAll(values);
        return all;
    }
}
