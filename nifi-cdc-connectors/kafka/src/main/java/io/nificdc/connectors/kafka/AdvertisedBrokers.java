package io.nificdc.connectors.kafka;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.connectors.tls.Loopback;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientRequest;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Checks that a cluster which is reached without TLS really is on loopback. A bootstrap server on loopback may be a
 * tunnel to a remote cluster, and clients then connect to the hosts that it advertises. Even the admin client would
 * log in there before it returned their names, so this class asks with Kafka's low-level network client.
 */
final class AdvertisedBrokers {
    private static final String CLIENT_ID = "nifi-cdc";
    private static final int TIMEOUT_MILLIS = 15_000;

    private AdvertisedBrokers() {}

    /**
     * Throws if a broker is not on loopback although the settings rely on that. Call this before creating any client.
     */
    static void requireSafe(ClientSettings settings) {
        if (!settings.isOnlyForLoopback()) {
            return;
        }
        for (Node broker : list(settings)) {
            if (!Loopback.is(broker.host())) {
                throw new UnavailableException(
                        "Kafka: " + settings.servers() + " advertises the broker " + broker.host()
                                + ", which is not on loopback. Set Kafka Security Protocol to " + settings.protocol()
                                + " to reach it without TLS, or name a listener with TLS and set it to "
                                + ClientSettings.Protocol.of(settings.protocol().hasSasl(), /* tls= */ true) + ".");
            }
        }
    }

    private static Collection<Node> list(ClientSettings settings) {
        AdminClientConfig config = new AdminClientConfig(settings.withDefaults(Map.of()));
        List<String> servers = config.getList(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
        try (Metrics metrics = new Metrics();
                NetworkClient client = newClient(config, servers, metrics)) {
            IOException failure = new IOException("No broker answers.");
            for (int i = 0; i < servers.size(); i++) {
                try {
                    return requestBrokers(
                            client, new Node(i, Utils.getHost(servers.get(i)), Utils.getPort(servers.get(i))));
                } catch (IOException e) {
                    failure = e;
                }
            }
            throw failure;
        } catch (IOException | KafkaException e) {
            throw KafkaErrors.unavailable(e, settings);
        }
    }

    /**
     * NetworkClient and its factory are not part of Kafka's public API, so any upgrade of kafka-clients may change
     * them.
     */
    private static NetworkClient newClient(AdminClientConfig config, List<String> servers, Metrics metrics) {
        return ClientUtils.createNetworkClient(
                config,
                /* bootstrapServers= */ servers,
                /* clientId= */ CLIENT_ID,
                metrics,
                /* metricsGroupPrefix= */ CLIENT_ID,
                new LogContext(),
                new ApiVersions(),
                Time.SYSTEM,
                /* maxInFlightRequestsPerConnection= */ 1,
                /* requestTimeoutMs= */ TIMEOUT_MILLIS,
                /* metadata= */ null,
                new ManualMetadataUpdater(),
                new DefaultHostResolver(),
                /* throttleTimeSensor= */ null,
                /* clientTelemetrySender= */ null);
    }

    private static Collection<Node> requestBrokers(NetworkClient client, Node server) throws IOException {
        if (!NetworkClientUtils.awaitReady(client, server, Time.SYSTEM, TIMEOUT_MILLIS)) {
            throw new IOException(server.host() + ":" + server.port() + " does not answer.");
        }
        ClientRequest request = client.newClientRequest(
                server.idString(), new MetadataRequest.Builder(List.of(), true), Time.SYSTEM.milliseconds(), true);
        return ((MetadataResponse) NetworkClientUtils.sendAndReceive(client, request, Time.SYSTEM)
                        .responseBody())
                .brokers();
    }
}
