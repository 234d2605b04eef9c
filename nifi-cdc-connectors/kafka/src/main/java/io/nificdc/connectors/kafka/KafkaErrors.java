package io.nificdc.connectors.kafka;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.UnavailableException;
import java.io.IOException;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;

/** Translates the errors of Kafka's clients into messages that tell the user what to do. */
final class KafkaErrors {
    private KafkaErrors() {}

    static UnavailableException unavailable(Throwable failure, ClientSettings settings) {
        return new UnavailableException(
                "Kafka: "
                        + ExceptionUtils.getThrowableList(failure).stream()
                                .map(Throwable::getMessage)
                                .filter(Objects::nonNull)
                                .limit(3)
                                .collect(joining(": "))
                        + advice(failure, settings.protocol()),
                failure);
    }

    private static String advice(Throwable failure, ClientSettings.Protocol protocol) {
        return switch (failure) {
            case TimeoutException unused -> noAnswer(protocol);
            case IOException unused -> noAnswer(protocol);
            case SslAuthenticationException unused ->
                " Name the CA of the brokers' certificates in Kafka CA File, and use host names that the certificates have."
                        + " Brokers that want a client certificate need Kafka Key Store File.";
            case AuthenticationException unused -> " Check the login, the mechanism and the certificates.";
            case AuthorizationException unused ->
                " The login needs Read on the topics and the group, and Write on any dead-letter topic.";
            default -> "";
        };
    }

    /**
     * Advises on the protocol too, because a broker that expects another one closes the connection without an error.
     */
    private static String noAnswer(ClientSettings.Protocol protocol) {
        return " Check Kafka Bootstrap Servers. The protocol in use is " + protocol + ": for brokers "
                + (protocol.hasTls() ? "without" : "with") + " TLS, set Kafka Security Protocol to "
                + ClientSettings.Protocol.of(protocol.hasSasl(), !protocol.hasTls()) + ".";
    }
}
