package io.nificdc.connectors.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.Subscription;
import io.nificdc.api.topic.TopicSelection;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Subscription} with a Kafka consumer that never chooses an offset itself. It connects only when it
 * is first used.
 */
final class KafkaSubscription implements Subscription {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final ClientSettings settings;
    private final String group;
    private final TopicSelection topics;
    private final Listener listener;
    private @Nullable KafkaConsumer<byte[], byte[]> consumer;

    /** The records that are being delivered to the listener, in which {@link #seek} finds the leader epoch. */
    private ConsumerRecords<byte[], byte[]> delivering = ConsumerRecords.empty();

    KafkaSubscription(ClientSettings settings, String group, TopicSelection topics, Listener listener) {
        this.settings = settings;
        this.group = group;
        this.topics = topics;
        this.listener = listener;
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        if (consumer == null) {
            AdvertisedBrokers.requireSafe(settings);
            try {
                consumer = subscribe();
            } catch (KafkaException e) {
                throw KafkaErrors.unavailable(e, settings);
            }
        }
        return consumer;
    }

    private KafkaConsumer<byte[], byte[]> subscribe() {
        Map<String, Object> all = settings.withDefaults(Map.of(
                "max.poll.records", "5000",
                "fetch.max.bytes", "16777216",
                "receive.buffer.bytes", "-1",
                "allow.auto.create.topics", "false",
                // New topics and partitions are found this often.
                "metadata.max.age.ms", "30000"));
        if (!"consumer".equalsIgnoreCase(String.valueOf(all.get("group.protocol")))) {
            all.putIfAbsent("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
        }
        all.putAll(Map.of(
                "group.id",
                group,
                "enable.auto.commit",
                "false",
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "none"));
        KafkaConsumer<byte[], byte[]> member =
                new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        if (topics.patterns().isEmpty()) {
            member.subscribe(topics.names(), new RebalanceListener());
        } else {
            member.subscribe(topics.asOnePattern(), new RebalanceListener());
        }
        return member;
    }

    private final class RebalanceListener implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            consumer().pause(partitions);
            for (TopicPartition partition : partitions) {
                // The poll would fail for a partition that has no position.
                consumer().seek(partition, 0);
                listener.assigned(fromKafka(partition));
            }
            listener.joined();
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            partitions.forEach(partition -> listener.revoked(fromKafka(partition)));
        }
    }

    private static Partition fromKafka(TopicPartition partition) {
        return new Partition(partition.topic(), partition.partition());
    }

    @Override
    public void poll(Duration timeout) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer().poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().forEach((partition, offset) -> {
                consumer().seek(partition, offset);
                consumer().pause(List.of(partition));
                OffsetAndMetadata divergence = e instanceof LogTruncationException truncation
                        ? truncation.divergentOffsets().get(partition)
                        : null;
                listener.offsetOutOfRange(
                        fromKafka(partition),
                        divergence == null ? OptionalLong.empty() : OptionalLong.of(divergence.offset()));
            });
            return;
        } catch (KafkaException e) {
            throw KafkaErrors.unavailable(e, settings);
        }
        delivering = records;
        records.nextOffsets()
                .forEach((partition, next) -> listener.received(
                        fromKafka(partition),
                        records.records(partition).stream()
                                .map(KafkaSubscription::toConsumedRecord)
                                .toList(),
                        next.offset()));
        delivering = ConsumerRecords.empty();
    }

    static ConsumedRecord toConsumedRecord(ConsumerRecord<byte[], byte[]> record) {
        Header[] headers = record.headers().toArray();
        return new ConsumedRecord(
                record.offset(),
                record.timestamp(),
                record.timestampType() == TimestampType.NO_TIMESTAMP_TYPE || record.timestamp() < 0
                        ? null
                        : record.timestampType().name,
                record.key(),
                record.value(),
                headers.length == 0
                        ? List.of()
                        : Arrays.stream(headers)
                                .map(header -> new ConsumedRecord.Header(header.key(), header.value()))
                                .toList());
    }

    /**
     * Seeks with the record's leader epoch if that is known, because without it the consumer cannot detect a truncated
     * log.
     */
    @Override
    public void seek(Partition partition, long offset) {
        TopicPartition topicPartition = KafkaBroker.toKafka(partition);
        Optional<Integer> epoch = delivering.records(topicPartition).stream()
                .filter(record -> record.offset() == offset)
                .findAny()
                .flatMap(ConsumerRecord::leaderEpoch);
        consumer().seek(topicPartition, new OffsetAndMetadata(offset, epoch, ""));
    }

    @Override
    public void resumeOnly(Set<Partition> partitions) {
        Map<Boolean, List<TopicPartition>> wanted = consumer().assignment().stream()
                .collect(Collectors.partitioningBy(partition -> partitions.contains(fromKafka(partition))));
        consumer().resume(requireNonNull(wanted.get(true)));
        consumer().pause(requireNonNull(wanted.get(false)));
    }

    @Override
    public OptionalLong fetchLag(Partition partition) {
        return consumer().currentLag(KafkaBroker.toKafka(partition));
    }

    @Override
    public void commit(Map<Partition, Broker.GroupOffset> groupOffsets) {
        try {
            consumer().commitSync(toKafka(groupOffsets), TIMEOUT);
        } catch (KafkaException e) {
            throw KafkaErrors.unavailable(e, settings);
        }
    }

    @Override
    public void commitAsync(Map<Partition, Broker.GroupOffset> groupOffsets) {
        consumer().commitAsync(toKafka(groupOffsets), (offsets, failure) -> {
            if (failure != null) {
                ErrorLog.log(KafkaSubscription.class, "The group's offsets were not committed", failure);
            }
        });
    }

    private static Map<TopicPartition, OffsetAndMetadata> toKafka(Map<Partition, Broker.GroupOffset> groupOffsets) {
        return groupOffsets.entrySet().stream()
                .collect(toMap(
                        entry -> KafkaBroker.toKafka(entry.getKey()),
                        entry -> new OffsetAndMetadata(
                                entry.getValue().offset(), entry.getValue().metadata())));
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(TIMEOUT));
        }
    }
}
