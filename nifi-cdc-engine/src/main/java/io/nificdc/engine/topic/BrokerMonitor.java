package io.nificdc.engine.topic;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicSelection;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Polls the brokers for the list of topics and for the partitions' offsets. A Kafka consumer does not provide these:
 * it waits silently for an unreachable broker or a missing topic, and learns nothing about a paused partition. Only
 * the polling thread calls this class.
 */
final class BrokerMonitor {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
    private static final Duration HEALTHY_LISTING_INTERVAL = Duration.ofSeconds(30);

    /** The selected topics that exist, or the error that prevented listing them. */
    record Listing(Set<String> topics, @Nullable String error) {}

    private final Broker broker;
    private final TopicSelection topics;
    private final FlushExecutor workers;
    private final AtomicBoolean fetchingOffsets = new AtomicBoolean();
    private final AtomicBoolean fetchingTopics = new AtomicBoolean();
    private final AtomicReference<Map<Partition, Broker.PartitionOffsets>> newOffsets = new AtomicReference<>(Map.of());
    private volatile @Nullable Listing listing;

    private Instant offsetsRequestedAt = Instant.EPOCH;
    private Instant topicsRequestedAt = Instant.EPOCH;

    BrokerMonitor(Broker broker, TopicSelection topics, FlushExecutor workers) {
        this.broker = broker;
        this.topics = topics;
        this.workers = workers;
    }

    /** Starts the requests that are due, and returns the offsets that have arrived since the last call. */
    Map<Partition, Broker.PartitionOffsets> advance(Set<Partition> partitions, Instant now) {
        if (!partitions.isEmpty() && now.isAfter(offsetsRequestedAt.plus(POLL_INTERVAL))) {
            offsetsRequestedAt = now;
            Set<Partition> requested = Set.copyOf(partitions);
            runUnlessRunning(fetchingOffsets, () -> newOffsets.set(broker.partitionOffsets(requested)));
        }
        if (now.isAfter(topicsRequestedAt.plus(isAsExpected(partitions) ? HEALTHY_LISTING_INTERVAL : POLL_INTERVAL))) {
            topicsRequestedAt = now;
            runUnlessRunning(fetchingTopics, this::list);
        }
        return newOffsets.getAndSet(Map.of());
    }

    private boolean isAsExpected(Set<Partition> partitions) {
        Listing last = listing;
        return last != null && !partitions.isEmpty() && last.topics.containsAll(topics.names()) && last.error == null;
    }

    private void list() {
        try {
            listing = new Listing(Set.copyOf(broker.topics(topics)), null);
        } catch (RuntimeException e) {
            listing = new Listing(Set.of(), ErrorLog.explain(BrokerMonitor.class, "The topics cannot be listed", e));
        }
    }

    private void runUnlessRunning(AtomicBoolean running, Runnable request) {
        if (running.compareAndSet(false, true)) {
            workers.execute(() -> {
                try {
                    request.run();
                } catch (RuntimeException e) {
                    ErrorLog.log(BrokerMonitor.class, "The brokers cannot be asked", e);
                } finally {
                    running.set(false);
                }
            });
        }
    }

    /** Returns the latest listing, or empty until the first request has succeeded or failed. */
    Optional<Listing> listing() {
        return Optional.ofNullable(listing);
    }
}
