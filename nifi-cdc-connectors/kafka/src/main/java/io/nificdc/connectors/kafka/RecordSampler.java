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
    private static final int RECORDS_OF_A_PARTITION = 100;
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(100);

    private RecordSampler() {}

    static void read(ClientSettings settings, String topic, BiConsumer<Partition, ConsumedRecord> reader) {
        AdvertisedBrokers.requireSafe(settings);
        Map<String, Object> all = settings.over(Map.of("allow.auto.create.topics", "false", "fetch.max.wait.ms", "50"));
        all.putAll(Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"));
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic, PATIENCE).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, PATIENCE);
            ends.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - RECORDS_OF_A_PARTITION)));
            Instant deadline = Instant.now().plus(PATIENCE);
            while (Instant.now().isBefore(deadline)
                    && ends.entrySet().stream()
                            .anyMatch(end -> consumer.position(end.getKey(), PATIENCE) < end.getValue())) {
                consumer.poll(POLL)
                        .forEach(record -> reader.accept(
                                new Partition(topic, record.partition()), KafkaSubscription.message(record)));
            }
        } catch (KafkaException e) {
            throw KafkaErrors.unavailable(e, settings);
        }
    }
}
