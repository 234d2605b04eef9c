package io.nificdc.connectors.kafka;

import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.Partition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the newest records of a topic's partitions, outside any consumer group. */
final class RecordSampler {
    private static final int RECORDS_PER_PARTITION = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(100);

    private RecordSampler() {}

    static void read(ClientSettings settings, String topic, BiConsumer<Partition, ConsumedRecord> reader) {
        AdvertisedBrokers.requireSafe(settings);
        Map<String, Object> all =
                settings.withDefaults(Map.of("allow.auto.create.topics", "false", "fetch.max.wait.ms", "50"));
        all.putAll(Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"));
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic, TIMEOUT).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, TIMEOUT);
            ends.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - RECORDS_PER_PARTITION)));
            Instant deadline = Instant.now().plus(TIMEOUT);
            while (Instant.now().isBefore(deadline)
                    && ends.entrySet().stream()
                            .anyMatch(end -> consumer.position(end.getKey(), TIMEOUT) < end.getValue())) {
                consumer.poll(POLL)
                        .forEach(record -> reader.accept(
                                new Partition(topic, record.partition()), KafkaSubscription.toConsumedRecord(record)));
            }
        } catch (KafkaException e) {
            throw KafkaErrors.unavailable(e, settings);
        }
    }
}
