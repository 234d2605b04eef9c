package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.servers.kafka.LocalKafka;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A partition that has lost records stops until the operator accepts that one gap. */
class GapsTest extends TopicTestBase {
    private static final long START = System.currentTimeMillis();

    private void loadAndStop(String... values) throws Exception {
        send(values);
        start();
        awaitLoaded();
        stop();
    }

    private void sendTo(int partition, String... values) throws Exception {
        try (KafkaProducer<byte[], byte[]> fresh = KAFKA.producer(Map.of())) {
            for (String value : values) {
                fresh.send(new ProducerRecord<>(topic, partition, null, value.getBytes(UTF_8)))
                        .get();
            }
        }
    }

    private void createAgain() throws Exception {
        KAFKA.admin().deleteTopics(List.of(topic)).all().get();
        KAFKA.createTopic(topic, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"earliest", "latest", "none"})
    void retentionStopsThePartitionAndAcceptingOneGapAcceptsNoLaterOne(String reset) throws Exception {
        loadAndStop("0");
        send("1", "2", "3");
        deleteBefore(0, 3);

        start("Kafka Auto Offset Reset", reset);
        String gap = awaitGap("next offset 1", "offsets 1 to 2 were deleted");
        loading.awaitReport("ERROR", gap);
        assertThat(contents()).containsExactly("0");
        accept(" " + gap.toUpperCase(Locale.ROOT) + " ");
        awaitLoaded();
        stop();
        send("4", "5");
        deleteBefore(0, 5);
        start();

        accept(awaitGap("offsets 4 to 4 were deleted"));
        awaitLoaded();
        assertThat(contents()).containsExactly("0", "3", "5");
    }

    @Test
    void aGapThatGrowsGetsANewName() throws Exception {
        loadAndStop("0");
        send("1", "2", "3");
        deleteBefore(0, 2);
        start();
        String smaller = awaitGap("offsets 1 to 1");

        deleteBefore(0, 3);

        String larger = awaitGap("offsets 1 to 2");
        accept(smaller);
        assertThat(awaitGap("offsets 1 to 2")).isEqualTo(larger);
    }

    @Test
    void anAcceptedGapStaysAcceptedWithoutTheParameterAndTheGroup() throws Exception {
        loadAndStop("0");
        send("1");
        deleteBefore(0, 2);
        start();
        accept(awaitGap("offsets 1 to 1"));
        awaitLoaded();

        start("Kafka Accepted Gaps", "", "Kafka Consumer Group ID", topic + "-other");
        send("2");

        awaitLoaded();
        assertThat(contents()).containsExactly("0", "2");
    }

    @Test
    void aPartitionThatWasAddedMeanwhileHasAGapToo() throws Exception {
        loadAndStop("0");
        KAFKA.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .get();
        eventually().until(() -> KAFKA.ends(topic).size() == 2);
        sendTo(1, "1", "2");
        deleteBefore(1, 1);
        send("3");

        start();

        loading.awaitReport("ERROR", topic + "/1", "offsets 0 to 0 were deleted");
        eventually().untilAsserted(() -> assertThat(contents()).containsExactly("0", "3"));
    }

    @Test
    void whatWasDeletedBeforeTheFirstStartIsNoGap() throws Exception {
        send("0", "1");
        deleteBefore(0, 1);

        loadAndStop();

        assertThat(contents()).containsExactly("1");
        assertThat(loading.reports).isEmpty();
    }

    @Test
    void aTopicThatIsCreatedAgainUnderARunningConsumerStopsEachTime() throws Exception {
        send("0");
        start();
        awaitLoaded();

        createAgain();
        sendTo(0, "1", "2", "3");

        String first = awaitGap("created again");
        assertThat(contents()).containsExactly("0");
        accept(first);
        awaitLoaded();
        assertThat(contents()).containsExactlyInAnyOrder("0", "1", "2", "3");
        stop();
        createAgain();
        start();
        assertThat(awaitGap("created again")).isNotEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DUCKDB", "SNOWPIPE_STREAMING", "STAGED_FILES"})
    void aTableThatIsAheadOfTheBrokerStaysStoppedWhenTheLogGrowsPastIt(String method) throws Exception {
        into(method, 0);
        execute("CREATE TABLE IF NOT EXISTS $t (RECORD_METADATA $j, RECORD_CONTENT $j)");
        String metadata = "'{\"topic\":\"" + topic + "\",\"partition\":0,\"offset\":1}'";
        execute("INSERT INTO $t SELECT " + (standIn == null ? metadata : "PARSE_JSON(" + metadata + ", 'd')")
                + ", NULL");
        start();
        String gap = awaitGap("cut back to offset 0", "up to offset 1");

        send("0", "1", "2");
        start();

        assertThat(awaitGap("cut back to offset 0")).isEqualTo(gap);
        accept(gap);
        awaitLoaded();
        start("Kafka Accepted Gaps", "", "Kafka Consumer Group ID", topic + "-other");
        send("3");
        awaitLoaded();
        assertThat(contents()).containsExactlyInAnyOrder(null, "0", "1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("long")
    void aLogThatLostItsEndAndHasGrownAgainIsNoticed(boolean whileRunning) throws Exception {
        try (LocalKafka kafka = new LocalKafka(folder.resolve("kafka"))) {
            parameters.putAll(kafka.parameters());
            kafka.createTopic(topic, 1);
            Path segment = folder.resolve("kafka/data/" + topic + "-0/00000000000000000000.log");
            write(kafka, 1000, "0");
            long sizeOfFirst = Files.size(segment);
            write(kafka, 2000, "1", "2");
            start();
            eventually().until(() -> LocalKafka.isLoaded(kafka.ends(topic), loading.status));
            if (!whileRunning) {
                stop();
            }
            Files.delete(kafka.stop().resolve(".kafka_cleanshutdown"));
            Files.delete(folder.resolve("kafka/data/recovery-point-offset-checkpoint"));
            try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                log.truncate(sizeOfFirst);
            }
            kafka.startAgain();
            write(kafka, 3000, "11", "12", "13");
            assertThat(kafka.ends(topic)).containsValue(4L);

            if (!whileRunning) {
                start("Kafka Consumer Group ID", topic + "-other");
            }

            accept(awaitGap("cut back to offset 1", "up to offset 2"));
            eventually().until(() -> LocalKafka.isLoaded(kafka.ends(topic), loading.status));
            stop();
            assertThat(contents()).containsExactlyInAnyOrder("0", "1", "2", "11", "12", "13");
            assertThat(rows(member("topic_id") + " || " + member("offset"))).doesNotHaveDuplicates();
        }
    }

    /** The records' timestamps lie so many milliseconds after the start of the tests. */
    private void write(LocalKafka kafka, long millis, String... values) throws Exception {
        try (KafkaProducer<byte[], byte[]> fresh = kafka.producer(Map.of())) {
            for (String value : values) {
                fresh.send(new ProducerRecord<>(topic, 0, START + millis, null, value.getBytes(UTF_8)))
                        .get();
            }
        }
    }

    @Test
    @Tag("long")
    void compactionIsNoGap() throws Exception {
        Map<String, String> compacted =
                Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0");
        KAFKA.admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        compacted.entrySet().stream()
                                .map(setting -> new AlterConfigOp(
                                        new ConfigEntry(setting.getKey(), setting.getValue()),
                                        AlterConfigOp.OpType.SET))
                                .toList()))
                .all()
                .get();
        Callable<Long> sendUnderOneKey =
                () -> producer.send(new ProducerRecord<>(topic, new byte[] {'k'}, new byte[] {'1'}))
                        .get()
                        .offset();
        sendUnderOneKey.call();
        loadAndStop();
        eventually().pollInterval(Duration.ofSeconds(1)).until(() -> {
            sendUnderOneKey.call();
            try (KafkaConsumer<byte[], byte[]> consumer = KAFKA.consumer(topic)) {
                return consumer.poll(Duration.ofSeconds(30)).iterator().next().offset() > 1;
            }
        });

        loadAndStop();

        assertThat(rows(member("offset"))).startsWith("0").doesNotContain("1").hasSizeGreaterThan(1);
        assertThat(loading.reports).isEmpty();
    }
}
