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
 * Asks the brokers how topics and partitions stand. A consumer waits in silence for a broker that is away and for a topic
 * that does not exist, and learns nothing of a partition that is paused. Only the polling thread calls it.
 */
final class BrokerMonitor {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(30);

    /** The selected topics that exist, or else why they cannot be listed. */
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

    /** Asks what is due, and returns what the brokers have answered since the last call. */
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

    /** Empty until the brokers have answered, or failed to. */
    Optional<Listing> listing() {
        return Optional.ofNullable(listing);
    }
}
