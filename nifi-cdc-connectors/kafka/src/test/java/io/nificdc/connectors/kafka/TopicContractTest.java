package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What holds for every destination and every method. */
@Tag("essential")
class TopicContractTest extends TopicTestBase {
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @CsvSource({"DUCKDB, 0", "SNOWPIPE_STREAMING_CLASSIC, 0", "SNOWPIPE_STREAMING, 0", "STAGED_FILES, 0"})
    @interface ByEachMethod {}

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @CsvSource({
        "DUCKDB, 0",
        "SNOWPIPE_STREAMING_CLASSIC, 0",
        "SNOWPIPE_STREAMING, 0",
        "STAGED_FILES, 0",
        "SNOWPIPE_STREAMING_CLASSIC, 2",
        "SNOWPIPE_STREAMING, 2",
        "STAGED_FILES, 2",
        "AUTOMATIC, 3",
        "STAGED_FILES, 3"
    })
    @interface InEachFormat {}

    @InEachFormat
    void recordsArriveOnceWithTheirMetadataEvenUnderAnotherGroup(String method, int iceberg) throws Exception {
        into(method, iceberg);
        String exact = "{\"n\":12345678901234567890.120,\"s\":\"größe \\\"\\n\"}";
        ProducerRecord<byte[], byte[]> first =
                new ProducerRecord<>(topic, 0, 1234L, "k\"1".getBytes(UTF_8), exact.getBytes(UTF_8));
        first.headers()
                .add("h", "old".getBytes(UTF_8))
                .add("h", "new".getBytes(UTF_8))
                .add("raw", new byte[] {-1})
                .add("none", null);
        producer.send(first).get();
        send("\uFEFF[1]", null);
        start();
        awaitLoaded();
        stop();
        send("\"text\"");
        start("Kafka Consumer Group ID", topic + "-other");
        awaitLoaded();

        assertThat(contents()).containsExactly(exact, "[1]", "{}", "\"text\"");
        ObjectNode metadata = (ObjectNode)
                new ObjectMapper().readTree(rows(copy.asJson("RECORD_METADATA")).getFirst());
        assertThat(metadata.remove("SnowflakeConnectorPushTime").asLong()).isGreaterThan(1234);
        assertThat(metadata.remove("topic_id").asText()).hasSize(22);
        assertThat(metadata)
                .hasToString(
                        "{\"topic\":\"" + topic
                                + "\",\"partition\":0,\"offset\":0,\"CreateTime\":1234,\"key\":\"k\\\"1\",\"headers\":{\"h\":\"new\",\"raw\":\"/w==\",\"none\":null}}");
        assertThat(loading.reports).isEmpty();
    }

    @InEachFormat
    void fieldsBecomeColumnsAndAValueThatDoesNotFitStopsThePartition(String method, int iceberg) throws Exception {
        into(method, iceberg);
        send("{\"id\":1,\"late\":null}");
        start("Enable Schematization", "true");
        awaitLoaded();
        send(
                "{\"Id\":2,\"late\":\"x\",\"price\":1.5,\"ok\":true,\"\\\"lower\\\"\":{\"a\":[1]}}",
                null,
                "{\"id\":1.5,\"never\":1}",
                "{\"id\":5}");
        loading.awaitReport("ERROR", "offset 3", "column ID does not fit");
        eventually().untilAsserted(() -> assertThat(loading.counts).containsKeys("Looks", "Seen failed: " + table));

        assertThat(columns()).containsOnlyKeys("RECORD_METADATA", "ID", "LATE", "PRICE", "OK", "lower");
        assertThat(rows("ID")).containsExactly("1", "2", null);
        assertThat(rows("LATE || " + copy.asText("PRICE") + " || " + copy.asText("OK") + " || "
                        + copy.asJson("\"lower\"")))
                .containsExactly(null, "x1.5true{\"a\":[1]}", null);
    }

    @ByEachMethod
    void aStaleConsumerStoresNothing(String method, int iceberg) throws Exception {
        into(method, iceberg);
        send("1", "2");
        try (RunningLoader stale = new RunningLoader(
                with(
                        "Buffer Flush Time",
                        "1 hour",
                        "Buffer Flush Records",
                        "4",
                        "Kafka Consumer Group ID",
                        topic + "-stale"),
                copy.warehouse())) {
            eventually().until(() -> stale.status.toString().contains("lag 2"));
            send("3");
            start();
            awaitLoaded();
            stop();
            send("4");
            stale.awaitReport("will try again");
            eventually()
                    .untilAsserted(() -> assertThat(stale.counts)
                            .containsKeys("Retries: " + table, "Stream seen silent", "Lag records seen"));
            eventually().until(() -> stale.status.toString().contains("LOADING, next offset 4, lag 0"));
        }
        assertThat(contents()).containsExactly("1", "2", "3", "4");
    }

    private Map<String, String> with(String... changes) {
        Map<String, String> changed = new HashMap<>(parameters);
        for (int i = 0; i < changes.length; i += 2) {
            changed.put(changes[i], changes[i + 1]);
        }
        return changed;
    }

    @ByEachMethod
    void aTopicThatIsCreatedAgainIsLoadedFromItsStartOnceThatIsAccepted(String method, int iceberg) throws Exception {
        into(method, iceberg);
        send("1", "2");
        start();
        awaitLoaded();
        stop();
        KAFKA.admin().deleteTopics(List.of(topic)).all().get();
        KAFKA.createTopic(topic, 1);
        send("3", "4", "5");
        start("Kafka Auto Offset Reset", "latest");
        accept(awaitGap("created again"));
        awaitLoaded();
        assertThat(contents()).containsExactlyInAnyOrder("1", "2", "3", "4", "5");
        assertThat(rows(member("topic_id")).stream().distinct()).hasSize(2);
    }

    @ByEachMethod
    void aDroppedTableIsLoadedAgain(String method, int iceberg) throws Exception {
        into(method, iceberg);
        send("1", "2");
        start();
        awaitLoaded();
        stop();
        execute("DROP TABLE IF EXISTS $t");
        start();
        awaitLoaded();
        assertThat(contents()).containsExactly("1", "2");
    }

    @ByEachMethod
    void anExistingTableIsRefusedByNameUntilItHasTheColumnsAndThenGoesOnWhereItsRowsEnd(String method, int iceberg)
            throws Exception {
        into(method, iceberg);
        execute("CREATE TABLE IF NOT EXISTS $t (RECORD_METADATA $j, OWN DATE)");
        String metadata = "'{\"topic\":\"" + topic + "\",\"partition\":0,\"offset\":1}'";
        execute("INSERT INTO $t SELECT " + (standIn == null ? metadata : "PARSE_JSON(" + metadata + ", 'd')")
                + ", NULL");
        send("0", "1", "2");
        start();
        loading.awaitReport(table.toString(), "no column RECORD_CONTENT");
        execute("ALTER TABLE $t ADD COLUMN RECORD_CONTENT $j");
        awaitLoaded();
        assertThat(contents()).containsExactly(null, "2");
    }
}
