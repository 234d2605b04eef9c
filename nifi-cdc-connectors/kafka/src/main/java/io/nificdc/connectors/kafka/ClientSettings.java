package io.nificdc.connectors.kafka;

import io.nificdc.connectors.tls.Loopback;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.utils.Utils;

/**
 * The configuration that all Kafka clients of a connector share. This class is not a record, because a record's
 * toString would show secrets.
 */
public final class ClientSettings {
    private static final Pattern SERVER =
            Pattern.compile("(?:\\w+://)?((?:[\\w.-]+|\\[[\\p{XDigit}:.]+]))(?::(\\d{1,5}))?/?");
    private static final int DEFAULT_PORT = 9092;

    public enum Protocol {
        /** Uses SASL if there is a login, and TLS unless all brokers are on loopback. */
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

    private final Map<String, Object> values;
    private final Protocol protocol;
    private final boolean onlyLoopback;

    ClientSettings(Map<String, Object> values, Protocol protocol, boolean onlyLoopback) {
        this.values = Map.copyOf(values);
        this.protocol = protocol;
        this.onlyLoopback = onlyLoopback;
    }

    /**
     * Normalizes a list of bootstrap servers.
     *
     * @throws IllegalArgumentException with a message for the user, if the text is not a list of brokers
     */
    public static String parseServers(String typed) {
        List<String> servers = new ArrayList<>();
        for (String entry : StringUtils.split(typed, ",; \t\r\n\"'")) {
            Matcher server = SERVER.matcher(entry);
            if (!server.matches()) {
                throw new IllegalArgumentException(
                        "it must be a list such as broker1:9092, broker2:9092, with no login");
            }
            servers.add(server.group(1) + ":" + Objects.toString(server.group(2), Integer.toString(DEFAULT_PORT)));
        }
        if (servers.isEmpty()) {
            throw new IllegalArgumentException("it must name a broker, such as broker1:9092");
        }
        return String.join(",", servers);
    }

    String servers() {
        return String.valueOf(values.get("bootstrap.servers"));
    }

    static boolean isOnLoopback(String servers) {
        return Stream.of(StringUtils.split(servers, ',')).allMatch(server -> Loopback.is(Utils.getHost(server)));
    }

    /** Returns whether TLS is off only because the bootstrap servers are on loopback. */
    boolean isOnlyForLoopback() {
        return onlyLoopback;
    }

    Protocol protocol() {
        return protocol;
    }

    boolean isOpenToNetwork() {
        return !protocol.hasTls() && !isOnLoopback(servers());
    }

    /** Describes how the connection is protected, in words that can end a sentence. */
    String protection() {
        if (protocol.hasTls()) {
            return "".equals(values.get("ssl.endpoint.identification.algorithm"))
                    ? "over TLS, but its host name is not checked, since ssl.endpoint.identification.algorithm is empty"
                    : "over verified TLS";
        }
        return isOnLoopback(servers())
                ? "on loopback, without TLS"
                : "without TLS, since the protocol is set to " + protocol + ". The network can read the records"
                        + (protocol.hasSasl() ? " and the login" : "");
    }

    /** Returns the configuration for a client, in which the user's settings override the given defaults. */
    Map<String, Object> withDefaults(Map<String, Object> defaults) {
        Map<String, Object> all = new HashMap<>(defaults);
        all.putAll(values);
        all.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, protocol.name());
        return all;
    }
}
