package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadRecordsTest extends TopicTestBase {
    private void tolerate() throws Exception {
        KAFKA.createTopic(topic + "-dead", 1);
        start("Error Tolerance", "ALL", "Dead Letter Topic", topic + "-dead");
        awaitLoaded();
    }

    /** Each as its offset, its bytes and its reason. */
    private List<String> deadLetters() {
        List<String> letters = new ArrayList<>();
        long count = KAFKA.ends(topic + "-dead").values().iterator().next();
        try (KafkaConsumer<byte[], byte[]> consumer = KAFKA.consumer(topic + "-dead")) {
            while (letters.size() < count) {
                for (ConsumerRecord<byte[], byte[]> letter : consumer.poll(Duration.ofSeconds(1))) {
                    letters.add(new String(
                                    letter.headers()
                                            .lastHeader("__connect.errors.offset")
                                            .value(),
                                    UTF_8) + " " + new String(letter.value(), UTF_8) + " "
                            + new String(
                                    letter.headers()
                                            .lastHeader("__connect.errors.exception.message")
                                            .value(),
                                    UTF_8));
                }
            }
        }
        return letters;
    }

    @Test
    void aBadRecordStopsOnlyItsPartitionUntilItHasSomewhereToGo() throws Exception {
        KAFKA.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .get();
        eventually().until(() -> KAFKA.ends(topic).size() == 2);
        send("0", "{secret", "2", "{last");
        start();
        loading.awaitReport("ERROR", topic + "/0", "offset 1", "not valid JSON");
        producer.send(new ProducerRecord<>(topic, 1, null, "9".getBytes(UTF_8))).get();
        eventually().untilAsserted(() -> assertThat(contents()).containsExactlyInAnyOrder("0", "9"));
        assertThat(loading.status.get(topic + "/0")).startsWith("STOPPED, next offset 1");
        assertThat(loading.reports + " " + loading.status).doesNotContain("secret");

        tolerate();
        assertThat(loading.status).containsEntry(topic + "/0 dead letters", "2");
        start();
        awaitLoaded();
        assertThat(contents()).containsExactlyInAnyOrder("0", "9", "2");
        assertThat(deadLetters())
                .hasSize(2)
                .first()
                .asString()
                .startsWith("1 {secret its value cannot be read: it is not valid JSON");
    }

    @Test
    void aRecordWaitsWhileItsDeadLetterCannotBeSent() throws Exception {
        send("{", "1");
        start(
                "Error Tolerance",
                "all",
                "Dead Letter Topic",
                topic + "-dead",
                "Kafka Client Properties",
                "max.block.ms=200");
        loading.awaitReport("offset 0 cannot go to the dead-letter topic");
        KAFKA.createTopic(topic + "-dead", 1);
        awaitLoaded();
        assertThat(deadLetters()).hasSize(1);
        assertThat(contents()).containsExactly("1");
    }

    @Test
    void aRecordThatOnlyTheDestinationRefusesIsFoundAmongTheOthers() throws Exception {
        execute("CREATE TABLE $t (RECORD_METADATA $j, ID BIGINT CHECK (ID <> 3))");
        send("{\"id\":0}", "{\"id\":1}", "{\"id\":2}", "{\"id\":3}", "{", "{\"id\":5}");
        parameters.put("Enable Schematization", "true");
        tolerate();
        assertThat(rows("ID")).containsExactly("0", "1", "2", "5");
        assertThat(deadLetters())
                .hasSize(2)
                .anyMatch(letter -> letter.startsWith("3 {\"id\":3} the destination refuses it"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DUCKDB", "SNOWPIPE_STREAMING"})
    void aRecordWithoutAValueThatItsColumnRequiresIsBad(String method) throws Exception {
        into(method, 0);
        execute("CREATE TABLE IF NOT EXISTS $t (RECORD_METADATA $j, ID DECIMAL(9,0) NOT NULL)");
        send("{}", "{\"id\":1}", "{\"id\":null}");
        parameters.put("Enable Schematization", "true");
        tolerate();
        assertThat(rows("ID")).containsExactly("1");
        assertThat(deadLetters()).hasSize(2).allMatch(letter -> letter.endsWith("ID, which is NOT NULL"));
    }

    @Test
    void textThatIsNoUnicodeIsBad() throws Exception {
        send("1", "\"\\ud800\"", "3");
        sendBytes(new byte[] {'"', -1, '"'});
        producer.send(new ProducerRecord<>(topic, new byte[] {-1}, "5".getBytes(UTF_8)))
                .get();
        tolerate();
        assertThat(contents()).containsExactly("1", "3");
        assertThat(deadLetters().stream().map(letter -> letter.substring(0, 1)).distinct())
                .containsExactlyInAnyOrder("1", "3", "4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DUCKDB", "SNOWPIPE_STREAMING"})
    void adjacentHalvesOfSurrogatePairsAllGoToTheDeadLetterTopic(String method) throws Exception {
        into(method, 0);
        send("\"\\ud83d\\uDE00 \\\\ud83d\"", "{\"a\":\"\\ud83d\"}", "{\"\\uDE00\":1}", "\"\\ud83d\\ud83d\"", "4");

        tolerate();

        assertThat(rows(member("offset"))).containsExactly("0", "4");
        assertThat(deadLetters()).extracting(letter -> letter.substring(0, 1)).containsExactly("1", "2", "3");
    }

    @Test
    void adjacentRecordsThatOnlyTheDestinationRefusesStopThePartitionUntilTheyHaveSomewhereToGo() throws Exception {
        execute("CREATE TABLE $t (RECORD_METADATA $j, ID BIGINT CHECK (ID NOT IN (1, 2, 3, 6, 8, 9)))");
        for (int id = 0; id < 10; id++) {
            send("{\"id\":" + id + "}");
        }

        start("Enable Schematization", "true");
        loading.awaitReport("ERROR", "offset 1", "the destination refuses it");
        assertThat(rows("ID")).containsExactly("0");
        tolerate();

        assertThat(rows("ID")).containsExactly("0", "4", "5", "7");
        assertThat(deadLetters())
                .extracting(letter -> letter.substring(0, 1))
                .containsExactly("1", "2", "3", "6", "8", "9");
        eventually().until(() -> loading.status.get(topic + "/0").startsWith("LOADING"));
    }

    @Test
    void tombstonesCanBeLeftOut() throws Exception {
        send("1", null, null);
        start("Tombstone Behavior", "ignore");
        awaitLoaded();
        assertThat(contents()).containsExactly("1");
    }
}
