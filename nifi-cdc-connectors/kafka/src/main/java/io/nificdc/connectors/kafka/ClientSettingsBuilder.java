package io.nificdc.connectors.kafka;

import io.nificdc.connectors.kafka.ClientSettings.Mechanism;
import io.nificdc.connectors.kafka.ClientSettings.Protocol;
import io.nificdc.connectors.tls.Loopback;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.Strings;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Builds {@link ClientSettings} from the user's parameters. Its methods throw {@link IllegalArgumentException}, with a
 * message for the user.
 */
public final class ClientSettingsBuilder {
    /**
     * The properties that users may not set, because exactly-once loading depends on them, each with the advice to
     * give instead.
     */
    private static final Map<String, String> RESERVED = Map.of(
            "bootstrap.servers", "Set Kafka Bootstrap Servers",
            "group.id", "Set Kafka Consumer Group ID",
            "auto.offset.reset", "Set Kafka Auto Offset Reset",
            "key.deserializer", "Set Kafka Key Format",
            "value.deserializer", "Set Kafka Value Format",
            "enable.auto.commit", "Offsets are committed once their rows are stored",
            "isolation.level", "Only committed records are read",
            "acks", "Dead letters wait for all replicas");

    private static final String PROTOCOL = CommonClientConfigs.SECURITY_PROTOCOL_CONFIG;

    private final String servers;
    private final Map<String, Object> values = new HashMap<>();

    /** The names of the parameters that are set but would have no effect without SASL, or without TLS. */
    private final List<String> needSasl = new ArrayList<>();

    private final List<String> needTls = new ArrayList<>();

    public ClientSettingsBuilder(String typedServers) {
        servers = ClientSettings.parseServers(typedServers);
        values.put("bootstrap.servers", servers);
        values.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
    }

    public ClientSettingsBuilder login(Mechanism mechanism, String user, String password) {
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

    public ClientSettingsBuilder tls(String caFile, String keyStoreFile, String keyStorePassword) {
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

    /** Adds any other client properties, given as lines of name=value. */
    public ClientSettingsBuilder with(String plainLines, String secretLines) {
        SaslLogins.refuseMskIam(plainLines + secretLines);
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

    /** The protocol is chosen last, since Automatic depends on all other settings. */
    public ClientSettings build(Protocol chosen) {
        SaslLogins.complete(values);
        boolean hasLogin = values.containsKey("sasl.jaas.config") || values.containsKey("sasl.mechanism");
        boolean onlyLoopback = false;
        Protocol protocol = values.containsKey(PROTOCOL) ? protocolOfProperties(chosen) : chosen;
        if (protocol == Protocol.AUTOMATIC) {
            onlyLoopback = ClientSettings.isOnLoopback(servers)
                    && values.keySet().stream().noneMatch(name -> name.startsWith("ssl."));
            protocol = Protocol.of(hasLogin, !onlyLoopback);
        }
        requireEffect(needSasl, protocol.hasSasl(), "SASL_PLAINTEXT");
        requireEffect(needTls, protocol.hasTls(), "SSL");
        if (protocol.hasSasl() && !hasLogin) {
            throw new IllegalArgumentException(
                    "SASL needs Kafka SASL Username, or sasl.jaas.config in Kafka Secret Client Properties");
        }
        return new ClientSettings(values, protocol, onlyLoopback);
    }

    /**
     * Returns the protocol that the client properties name. Pasted properties often name one, which is allowed unless
     * it turns off TLS that the user asked for.
     */
    private Protocol protocolOfProperties(Protocol chosen) {
        Protocol given = EnumUtils.getEnumIgnoreCase(Protocol.class, String.valueOf(values.get(PROTOCOL)));
        if (given == null || (chosen.hasTls() && !given.hasTls())) {
            throw new IllegalArgumentException(PROTOCOL
                    + " in the client properties does not agree with Kafka Security Protocol. Take that line out");
        }
        return given;
    }

    /**
     * Rejects a security setting that would have no effect, because the user would believe that it protects the
     * connection.
     */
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
        if (RESERVED.containsKey(name)) {
            throw new IllegalArgumentException(name + " cannot be set as a client property. " + RESERVED.get(name));
        }
        if (name.equals(SaslLogins.TOKEN_URL) && isHttpToAnotherHost(value)) {
            throw new IllegalArgumentException(
                    "http would show the client's secret and its token to the network. Begin " + SaslLogins.TOKEN_URL
                            + " with https://");
        }
        ConfigDef.Type type = typeOf(name);
        try {
            if (type != null) {
                ConfigDef.parseType(name, value, type);
            }
        } catch (ConfigException e) {
            throw new IllegalArgumentException(
                    type == ConfigDef.Type.CLASS
                            ? name + " names a class that is not included. Only those of Kafka's own client are"
                            : "the value of " + name + " is no "
                                    + String.valueOf(type).toLowerCase(Locale.ROOT),
                    e);
        }
        values.put(name, value);
    }

    private static ConfigDef.@Nullable Type typeOf(String name) {
        return Optional.ofNullable(ConsumerConfig.configDef().configKeys().get(name))
                .map(key -> key.type)
                .orElse(null);
    }
}
