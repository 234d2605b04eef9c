package io.nificdc.servers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A topic of orders, as JSON of about 200 bytes, for the demo, the benchmark and the tests. */
public final class OrderEvents implements AutoCloseable {
    private static final List<String> STATES = List.of("new", "paid", "shipped", "delivered", "cancelled");

    public final String topic;
    public final TableId table;

    private final LocalKafka kafka;
    private final int partitions;
    private final KafkaProducer<byte[], byte[]> producer;
    private long written;

    public OrderEvents(LocalKafka kafka, String topic, int partitions) {
        this.kafka = kafka;
        this.topic = topic;
        this.partitions = partitions;
        table = new TableId("KAFKA", topic.toUpperCase(Locale.ROOT));
        kafka.createTopic(topic, partitions);
        producer = kafka.producer(Map.of("batch.size", "262144", "linger.ms", "20"));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The comparison goes by what the topic has.
    public void write(int records) {
        for (long end = written + records; written < end; written++) {
            String order = "{\"id\":" + written + ",\"customer_id\":" + written * 7919 % 100_000 + ",\"quantity\":"
                    + (1 + written % 20) + ",\"amount\":" + written % 9973 + ".25,\"status\":\""
                    + STATES.get((int) (written % STATES.size())) + "\",\"email\":\"customer" + written % 100_000
                    + "@example.com\",\"note\":null,\"created_at\":\""
                    + Instant.ofEpochSecond(1_700_000_000 + written) + "\",\"attrs\":{\"gift\":" + (written % 2 == 0)
                    + ",\"tags\":[\"web\",\"größe\"]}}";
            producer.send(new ProducerRecord<>(
                    topic,
                    (int) (written % partitions),
                    Long.toString(written).getBytes(UTF_8),
                    order.getBytes(UTF_8)));
        }
        producer.flush();
    }

    public Traffic traffic() {
        return new Traffic(1, Duration.ofMillis(50), random -> {
            write(1 + random.nextInt(40));
            return true;
        });
    }

    /** By partition, offset, key and a hash of the content. */
    public Comparison compare(Copy copy) throws SQLException, IOException, InterruptedException {
        List<String> expected = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> consumer = kafka.consumer(topic)) {
            long count = kafka.ends(topic).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
            while (expected.size() < count) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                    expected.add(record.partition() + " " + record.offset() + " " + new String(record.key(), UTF_8)
                            + " " + DigestUtils.md5Hex(record.value()));
                }
            }
        }
        try (Warehouse warehouse = copy.warehouse();
                Session session = copy.open()) {
            String row = Stream.of("partition", "offset", "key")
                    .map(name -> copy.asText(warehouse.dialect().member(TopicTable.METADATA, ColumnType.JSON, name)))
                    .collect(joining(" || ' ' || "));
            return Comparison.of(
                    table,
                    expected,
                    session.query(
                            "SELECT " + row + " || ' ' || MD5(" + copy.asJson(TopicTable.CONTENT) + ") FROM "
                                    + copy.table(table),
                            found -> found.getString(1)));
        }
    }

    @Override
    public void close() {
        producer.close();
    }
}
