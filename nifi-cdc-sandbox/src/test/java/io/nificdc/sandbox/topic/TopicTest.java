package io.nificdc.sandbox.topic;

import io.nificdc.sandbox.replication.StandInCopy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.TableId;
import io.nificdc.core.topic.Partition;
import io.nificdc.sandbox.SharedKafka;
import io.nificdc.sandbox.copy.Copy;
import io.nificdc.sandbox.copy.DuckDbCopy;
import io.nificdc.sandbox.kafka.LocalKafka;
import io.nificdc.sandbox.replication.StoredSample;
import io.nificdc.sandbox.standin.StandIn;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A topic on the real broker, and a destination for it: DuckDB, unless a test chooses another. */
abstract class TopicTest {
    static final LocalKafka KAFKA = SharedKafka.BROKER;

    @TempDir
    Path folder;

    final String topic = SharedKafka.newName();
    final TableId table = new TableId("KAFKA", topic.toUpperCase(Locale.ROOT));
    final Map<String, String> parameters = new HashMap<>(KAFKA.parameters());
    final KafkaProducer<byte[], byte[]> producer = KAFKA.producer(Map.of("linger.ms", "0"));
    Copy copy;
    StandIn standIn;
    Loading loading;

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(50));
    }

    @BeforeEach
    void createTopic() {
        KAFKA.createTopic(topic, 1);
        copy = new DuckDbCopy(folder.resolve("copy.duckdb"));
        parameters.putAll(Map.of(
                "Kafka Topics",
                topic,
                "Kafka Consumer Group ID",
                topic,
                "Buffer Flush Time",
                "100 millis",
                "Kafka Client Properties",
                "heartbeat.interval.ms=200\nmetadata.max.age.ms=500\nfetch.max.wait.ms=50"));
    }

    @AfterEach
    void stopAll() throws Exception {
        stop();
        producer.close();
        if (standIn != null) {
            standIn.close();
        }
    }

    /** DUCKDB, or an ingestion method and an Iceberg version. */
    void into(String method, int icebergVersion) throws Exception {
        if (!method.equals("DUCKDB")) {
            standIn = standIn == null ? new StandIn(folder) : standIn;
            copy = StandInCopy.of(standIn, IngestionMethod.valueOf(method), icebergVersion)
                    ;
        }
    }

    /** Starts again, with pairs of a parameter and its value. */
    void start(String... changes) throws Exception {
        stop();
        for (int i = 0; i < changes.length; i += 2) {
            parameters.put(changes[i], changes[i + 1]);
        }
        loading = new Loading(Map.copyOf(parameters), copy.warehouse());
    }

    void stop() throws Exception {
        if (loading != null) {
            loading.close();
        }
    }

    void send(String... values) throws Exception {
        for (String value : values) {
            sendBytes(value == null ? null : value.getBytes(UTF_8));
        }
    }

    void sendBytes(byte[] value) throws Exception {
        producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
    }

    void awaitLoaded() {
        Map<Partition, Long> ends = KAFKA.ends(topic);
        eventually()
                .untilAsserted(() -> assertThat(LocalKafka.isLoaded(ends, loading.status))
                        .as("%s %s", loading.status, loading.reports)
                        .isTrue());
    }

    /** An expression's value in each row, in the order of their offsets. */
    List<String> rows(String expression) throws Exception {
        try (Warehouse warehouse = copy.warehouse();
                Session session = warehouse.connect()) {
            return session.query(
                    "SELECT " + expression + " FROM " + warehouse.dialect().table(table) + " ORDER BY CAST("
                            + member("offset") + " AS INT)",
                    row -> row.getString(1));
        }
    }

    List<String> contents() throws Exception {
        return rows(copy.asJson("RECORD_CONTENT"));
    }

    String member(String name) {
        try (Warehouse warehouse = copy.warehouse()) {
            return warehouse
                    .dialect()
                    .member("RECORD_METADATA", copy.asJson("c").equals("c") ? ColumnType.TEXT : ColumnType.JSON, name);
        }
    }

    /** In the statement, $t is the table and $j the type for JSON. */
    void execute(String statement) throws Exception {
        try (Warehouse warehouse = copy.warehouse();
                Session session = warehouse.connect()) {
            session.execute("CREATE SCHEMA IF NOT EXISTS " + warehouse.dialect().schema(table.schema()));
            session.execute(statement
                    .replace("$t", warehouse.dialect().table(table))
                    .replace("$j", warehouse.format(session).declared(ColumnType.JSON)));
        }
    }

    Map<String, String> columns() throws SQLException {
        try (Warehouse warehouse = copy.warehouse();
                Session session = warehouse.connect()) {
            return warehouse.columns(session, table).entrySet().stream()
                    .collect(
                            toMap(Map.Entry::getKey, column -> column.getValue().type()));
        }
    }

    /** Makes the copy what the first format stored of this topic. */
    void restoreFirstFormat() throws Exception {
        String id = KAFKA.admin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .topicId()
                .toString();
        StoredSample.load("kafka-format-1.sql", folder.resolve("copy.duckdb"), Map.of("@topic@", topic, "@id@", id));
    }

    /** Waits until the first partition has stopped for such a gap, and returns what its message says to set. */
    String awaitGap(String... parts) {
        eventually()
                .untilAsserted(() -> assertThat(loading.status.get(topic + "/0"))
                        .startsWith("STOPPED")
                        .contains(parts));
        return StringUtils.substringBetween(loading.status.get(topic + "/0"), "-p 'Kafka Accepted Gaps=", "'");
    }

    void accept(String gaps) throws Exception {
        start("Kafka Accepted Gaps", gaps);
    }

    void deleteBefore(int partition, long offset) throws Exception {
        KAFKA.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    void awaitHealth(String... parts) {
        eventually()
                .untilAsserted(() -> assertThat(loading.status.get("health")).contains(parts));
    }
}
