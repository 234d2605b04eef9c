package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.topic.Partition;
import io.nificdc.engine.topic.TopicLoader;
import io.nificdc.servers.kafka.LocalKafka;
import io.nificdc.servers.kafka.OrderEvents;
import io.nificdc.servers.source.Traffic;
import io.nificdc.testkit.source.SharedKafka;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where reading begins and goes on, and when it flushes. */
class TopicOffsetsTest extends TopicTestBase {
    private final TopicPartition first = new TopicPartition(topic, 0);

    @Test
    void onlyCommittedRecordsAreReadAndTheGroupShowsNoLag() throws Exception {
        try (KafkaProducer<byte[], byte[]> transactional = KAFKA.producer(Map.of("transactional.id", topic))) {
            transactional.initTransactions();
            for (String value : List.of("1", "2", "3", "4")) {
                transactional.beginTransaction();
                transactional
                        .send(new ProducerRecord<>(topic, value.getBytes(UTF_8)))
                        .get();
                if (value.equals("1") || value.equals("3")) {
                    transactional.commitTransaction();
                } else {
                    transactional.abortTransaction();
                }
            }
        }
        eventually().until(() -> KAFKA.ends(topic).containsValue(8L));
        start();
        awaitLoaded();
        eventually()
                .untilAsserted(() -> assertThat(KAFKA.admin()
                                .listConsumerGroupOffsets(topic)
                                .partitionsToOffsetAndMetadata()
                                .get()
                                .get(first)
                                .offset())
                        .isEqualTo(8));
        stop();
        deleteBefore(0, 8);
        send("5");
        start();
        awaitLoaded();
        assertThat(contents()).containsExactly("1", "3", "5");
        assertThat(loading.reports)
                .as("markers and aborted records are no loss")
                .isEmpty();
    }

    @Test
    void movingTheGroupsOffsetSkipsAndRepeatsNothing() throws Exception {
        send("0");
        start();
        awaitLoaded();
        for (long moved : List.of(2L, 0L)) {
            stop();
            send("1");
            KAFKA.admin()
                    .alterConsumerGroupOffsets(topic, Map.of(first, new OffsetAndMetadata(moved)))
                    .all()
                    .get();
            start();
            awaitLoaded();
        }
        assertThat(rows(member("offset"))).containsExactly("0", "1", "2");
    }

    @Test
    void latestHoldsOnlyForTheFirstStartAndNotForANewPartition() throws Exception {
        send("0");
        start("Kafka Auto Offset Reset", "Latest");
        awaitLoaded();
        stop();
        send("1");
        start();
        awaitLoaded();
        stop();
        KAFKA.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .get();
        eventually().until(() -> KAFKA.ends(topic).size() == 2);
        try (KafkaProducer<byte[], byte[]> fresh = KAFKA.producer(Map.of())) {
            fresh.send(new ProducerRecord<>(topic, 1, null, "2".getBytes(UTF_8)))
                    .get();
        }
        start();
        awaitLoaded();
        assertThat(contents()).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aPatternFindsNewTopicsAndSeveralMayShareATable() throws Exception {
        start("Kafka Topics", topic + ".*, " + topic + "-missing", "Kafka Topic To Table Map", topic + ".*:" + topic);
        awaitHealth("Topic " + topic + "-missing does not exist");
        KAFKA.createTopic(topic + ".new", 1);
        send("1");
        producer.send(new ProducerRecord<>(topic + ".new", "2".getBytes(UTF_8))).get();
        eventually().until(() -> loading.flushes.size() == 2);
        assertThat(contents()).containsExactlyInAnyOrder("1", "2");
    }

    @ParameterizedTest
    @CsvSource({"Buffer Flush Records, 3", "Buffer Flush Size, 3 KB"})
    void aBufferIsFlushedByCountOrSizeBeforeItsTime(String parameter, String limit) throws Exception {
        String value = "\"" + "x".repeat(1000) + "\"";
        start("Buffer Flush Time", "1 hour", parameter, limit);
        send(value, value);
        eventually().until(() -> loading.status.toString().contains("next offset 0, lag 2"));
        assertThat(loading.flushes).isEmpty();
        send(value);
        awaitLoaded();
        assertThat(loading.flushes).singleElement().returns(3, TopicLoader.CompletedFlush::records);
    }

    @ParameterizedTest
    @CsvSource({"DUCKDB, classic", "SNOWPIPE_STREAMING_CLASSIC, consumer"})
    @Tag("long")
    void consumersComeAndGoUnderTraffic(String method, String groupProtocol) throws Exception {
        into(method, 0);
        try (OrderEvents orders = new OrderEvents(KAFKA, SharedKafka.newName(), 4)) {
            try (Traffic traffic = orders.traffic()) {
                start(
                        "Kafka Topics",
                        orders.topic,
                        "Kafka Client Properties",
                        groupProtocol.equals("classic") ? "heartbeat.interval.ms=200" : "group.protocol=consumer");
                eventually().until(() -> !loading.flushes.isEmpty());
                try (RunningLoader other = new RunningLoader(parameters, copy.warehouse())) {
                    eventually()
                            .until(() -> other.flushes.size() > 3
                                    && loading.status.keySet().stream()
                                                    .filter(key -> key.contains("/"))
                                                    .count()
                                            == 2);
                }
            }
            Map<Partition, Long> ends = KAFKA.ends(orders.topic);
            eventually().until(() -> LocalKafka.isLoaded(ends, loading.status));
            stop();
            assertThat(orders.compare(copy).differences()).isEmpty();
        }
    }

    @Test
    void anOffsetOfTheFirstFormatIsGoneOnFrom() throws Exception {
        send("0", "1", "2");
        restoreFirstFormat();
        start();
        awaitLoaded();
        assertThat(contents()).containsExactly("0", "2");
    }
}
