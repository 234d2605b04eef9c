package io.nificdc.engine.topic;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.Condition;
import io.nificdc.api.health.Counter;
import io.nificdc.api.health.HealthReport;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.RecordFormat;
import io.nificdc.api.topic.Subscription;
import io.nificdc.api.topic.TopicDestination;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.engine.runtime.CounterBuffer;
import io.nificdc.engine.runtime.HealthPublisher;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** One Kafka consumer, which loads each record of its assigned partitions exactly once. It is not thread-safe. */
public final class TopicLoader implements AutoCloseable {
    private static final long MOST_HELD_BYTES =
            Math.min(256 * ValueLimit.MEGABYTE, Runtime.getRuntime().maxMemory() / 6);

    private static final Duration IDLE_POLL = Duration.ofMillis(250);
    private static final Duration BUSY_POLL = Duration.ofMillis(10);

    private static final Duration BETWEEN_COMMITS = Duration.ofSeconds(1);
    private static final Duration LAST_FLUSH_PATIENCE = Duration.ofSeconds(10);

    /** A flush whose rows are durable in the destination. */
    public record CompletedFlush(Partition partition, TableId table, int records, long lastOffset) {}

    /** The current View State, and everything that was counted since the last status check. */
    public record Status(Map<String, String> viewState, Map<String, Long> counts) {}

    private final TopicDestination destination;
    private final TopicSettings settings;

    private final PartitionWarnings warnings;
    private final Subscription subscription;
    private final PartitionLoader.Surroundings surroundings;
    private final FlushExecutor workers = new FlushExecutor();
    private final Map<TableId, TopicTable> tables = new HashMap<>();
    private final Map<Partition, PartitionLoader> loads = new LinkedHashMap<>();
    private final List<CompletedFlush> stored = new ArrayList<>();
    private final CounterBuffer counts = new CounterBuffer();
    private final BrokerMonitor watch;
    private final TopicStatusWriter statusWriter;
    private final HealthPublisher publisher;
    private final InstantSource clock;
    private boolean hasJoined;

    /** Why the last poll failed, or null if it succeeded. */
    private @Nullable String trouble;

    private Instant nextCommit = Instant.MIN;

    /**
     * Creates the consumer, which connects at its first step.
     *
     * @param previousViewState this node's last View State, from which warnings are carried over
     */
    public TopicLoader(
            Broker broker,
            RecordFormat format,
            TopicDestination destination,
            TopicSettings settings,
            Map<String, String> shownBefore,
            Reporter reporter,
            InstantSource clock) {
        this.clock = clock;
        watch = new BrokerMonitor(broker, settings.topics(), workers);
        this.destination = destination;
        this.settings = settings;
        statusWriter = new TopicStatusWriter(destination.statusView(settings.group()), workers, reporter);
        publisher = new HealthPublisher(reporter, counts);

        warnings = new PartitionWarnings(shownBefore, reporter);
        subscription = broker.subscribe(settings.group(), settings.topics(), new Assignment());
        surroundings = new PartitionLoader.Surroundings(
                broker,
                subscription,
                format,
                settings,
                workers,
                warnings,
                statusWriter,
                reporter,
                counts,
                clock,
                stored::add);
    }

    private final class Assignment implements Subscription.Listener {
        @Override
        public void assigned(Partition partition) {
            TableId name = settings.naming().table(partition.topic());
            TopicTable table = tables.computeIfAbsent(name, unused -> destination.table(name, settings.schematized()));
            loads.put(partition, new PartitionLoader(partition, name, table, surroundings));
        }

        @Override
        public void revoked(Partition partition) {
            Optional.ofNullable(loads.remove(partition)).ifPresent(PartitionLoader::abandon);
            hasJoined = false;
        }

        @Override
        public void joined() {
            hasJoined = true;
        }

        @Override
        public void lostPlace(Partition partition, OptionalLong truncatedTo) {
            requireNonNull(loads.get(partition)).lostPlace(truncatedTo);
        }

        @Override
        public void received(Partition partition, List<ConsumedRecord> messages, long next) {
            requireNonNull(loads.get(partition)).receive(messages, next);
        }
    }

    /** Polls briefly for records, and returns the flushes that have become durable since the last call. */
    public List<CompletedFlush> step() {
        try {
            advance();
            trouble = null;
        } catch (UnavailableException e) {
            trouble = e.getMessage();
            throw e;
        }
        List<CompletedFlush> done = List.copyOf(stored);
        stored.clear();
        return done;
    }

    private void advance() {
        watch.advance(loads.keySet(), clock.instant())
                .forEach((partition, extent) ->
                        Optional.ofNullable(loads.get(partition)).ifPresent(load -> load.saw(extent)));
        long held =
                loads.values().stream().mapToLong(PartitionLoader::heldBytes).sum();
        loads.values()
                .forEach(load -> load.advance(held >= MOST_HELD_BYTES / 2 && load.heldBytes() >= held / loads.size()));
        subscription.readOnly(loads.entrySet().stream()
                .filter(load -> held < MOST_HELD_BYTES && load.getValue().wantsRecords())
                .map(Map.Entry::getKey)
                .collect(toSet()));
        subscription.poll(
                !stored.isEmpty() || loads.values().stream().anyMatch(PartitionLoader::isWorking)
                        ? BUSY_POLL
                        : IDLE_POLL);
        if (Instant.now().isAfter(nextCommit)) {
            nextCommit = Instant.now().plus(BETWEEN_COMMITS);
            subscription.commitSoon(bookmarks());
        }
    }

    private Map<Partition, Broker.Bookmark> bookmarks() {
        Map<Partition, Broker.Bookmark> bookmarks = new HashMap<>();
        loads.forEach((partition, load) -> load.bookmark().ifPresent(bookmark -> bookmarks.put(partition, bookmark)));
        return bookmarks;
    }

    /** Checks the conditions, and passes them on to the counters, the bulletins and the status view. */
    public Status checkStatus() {
        Instant now = clock.instant();
        List<PartitionStatus> partitions = partitions();
        TopicHealth health = health(partitions);
        HealthReport report = health.report(now).without(settings.acceptedConditions());
        publisher.publish(report);
        statusWriter.advance(health.rows(), now);
        counts.add(Counter.CHECKS, 1);
        partitions.forEach(partition -> partition.lag().ifPresent(lag -> counts.add(Counter.LAG_RECORDS, lag)));
        Map<String, String> viewState = entries(partitions);
        viewState.putAll(report.entries());
        return new Status(viewState, counts.drain());
    }

    private List<PartitionStatus> partitions() {
        return loads.values().stream().map(load -> load.status(trouble)).toList();
    }

    private Map<String, String> entries(List<PartitionStatus> partitions) {
        Map<String, String> entries = warnings.entries();
        partitions.forEach(partition -> entries.put(partition.partition().toString(), partition.describe()));
        return entries;
    }

    private TopicHealth health(List<PartitionStatus> partitions) {
        TopicHealth health = new TopicHealth();
        partitions.forEach(partition -> health.add(partition, warnings.conditions(partition)));
        BrokerMonitor.Listing listing = watch.listing().orElse(null);
        String failure = trouble != null || listing == null ? trouble : listing.trouble();
        if (failure != null) {
            health.add(Condition.of(Condition.Kind.SOURCE_UNREAD, "Kafka cannot be read, so the lag is unknown")
                    .withDetail(failure));
            if (partitions.isEmpty()) {
                health.addUnreached(settings, statusWriter.loadedTopics());
            }
            return health;
        }
        if (listing != null) {
            Set<String> existing = new HashSet<>(listing.topics());
            partitions.forEach(partition -> existing.add(partition.partition().topic()));
            health.addAbsent(settings, existing, statusWriter.loadedTopics());
        }
        if (listing == null
                || (!hasJoined && partitions.isEmpty() && !listing.topics().isEmpty())) {
            health.add(Condition.of(
                    Condition.Kind.CATCHING_UP, "The consumer is joining its group, so the lag is unknown"));
        }
        return health;
    }

    /** Returns the entries that View State should show in place of the given ones while no consumer runs. */
    public static Map<String, String> notRunning(Map<String, String> shown, Instant now) {
        Map<String, String> entries = new TreeMap<>(shown);
        entries.replaceAll((key, value) -> {
            Matcher parts = PartitionStatus.DESCRIPTION.matcher(value);
            return parts.matches()
                    ? (value.startsWith(PartitionStatus.State.STOPPED.name())
                                    ? parts.group(1)
                                    : TopicHealth.NOT_RUNNING)
                            + (parts.group(2) == null ? "" : ", next offset " + parts.group(2))
                            + ", lag " + HealthReport.UNKNOWN + ", table " + parts.group(4)
                    : value;
        });
        entries.putAll(HealthReport.notRunning(TopicHealth.PROCESSOR, now).entries());
        return entries;
    }

    /**
     * Stores the buffered records, notes in the status view that loading has stopped, and returns the final View
     * State.
     */
    public Map<String, String> stop() {
        try {
            drain();
        } catch (UnavailableException e) {
            ErrorLog.log(TopicLoader.class, "What was not stored will be read again", e);
        }
        List<PartitionStatus> partitions = partitions();
        statusWriter.writeLast(health(partitions).lastRows(), clock.instant());
        return notRunning(entries(partitions), clock.instant());
    }

    /** Flushes all buffers, waiting a few seconds at most, and commits the offsets. */
    private void drain() {
        Instant deadline = Instant.now().plus(LAST_FLUSH_PATIENCE);
        subscription.readOnly(Set.of());
        while (loads.values().stream().anyMatch(PartitionLoader::holdsRows)
                && Instant.now().isBefore(deadline)) {
            loads.values().forEach(load -> load.advance(/* hurry= */ true));
            subscription.poll(BUSY_POLL);
        }
        subscription.commit(bookmarks());
    }

    @Override
    public void close() {
        try (subscription) {
            loads.values().forEach(PartitionLoader::abandon);
            loads.clear();
        } finally {
            workers.close();
        }
    }
}
