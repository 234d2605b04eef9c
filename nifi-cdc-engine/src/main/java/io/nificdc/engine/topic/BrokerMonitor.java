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
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(30);

    /** The selected topics that exist, or the error that prevented listing them. */
    record Listing(Set<String> topics, @Nullable String trouble) {}

    private final Broker broker;
    private final TopicSelection topics;
    private final FlushExecutor workers;
    private final AtomicBoolean looking = new AtomicBoolean();
    private final AtomicBoolean checking = new AtomicBoolean();
    private final AtomicReference<Map<Partition, Broker.Extent>> news = new AtomicReference<>(Map.of());
    private volatile @Nullable Listing listing;

    private Instant lookedAt = Instant.EPOCH;
    private Instant checkedAt = Instant.EPOCH;

    BrokerMonitor(Broker broker, TopicSelection topics, FlushExecutor workers) {
        this.broker = broker;
        this.topics = topics;
        this.workers = workers;
    }

    /** Starts the requests that are due, and returns the offsets that have arrived since the last call. */
    Map<Partition, Broker.Extent> advance(Set<Partition> partitions, Instant now) {
        if (!partitions.isEmpty() && now.isAfter(lookedAt.plus(BETWEEN_LOOKS))) {
            lookedAt = now;
            Set<Partition> asked = Set.copyOf(partitions);
            runAlone(looking, () -> news.set(broker.extents(asked)));
        }
        if (now.isAfter(checkedAt.plus(isAsExpected(partitions) ? BETWEEN_CHECKS : BETWEEN_LOOKS))) {
            checkedAt = now;
            runAlone(checking, this::list);
        }
        return news.getAndSet(Map.of());
    }

    private boolean isAsExpected(Set<Partition> partitions) {
        Listing last = listing;
        return last != null && !partitions.isEmpty() && last.topics.containsAll(topics.names()) && last.trouble == null;
    }

    private void list() {
        try {
            listing = new Listing(Set.copyOf(broker.topics(topics)), null);
        } catch (RuntimeException e) {
            listing = new Listing(Set.of(), ErrorLog.explain(BrokerMonitor.class, "The topics cannot be listed", e));
        }
    }

    private void runAlone(AtomicBoolean running, Runnable question) {
        if (running.compareAndSet(false, true)) {
            workers.execute(() -> {
                try {
                    question.run();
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
