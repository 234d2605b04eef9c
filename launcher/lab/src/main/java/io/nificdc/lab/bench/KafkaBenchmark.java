package io.nificdc.lab.bench;

import io.nificdc.flows.DestinationKind;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.KafkaFlowSource;
import io.nificdc.processors.TopicProperties;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.kafka.LocalKafka;
import io.nificdc.servers.kafka.OrderEvents;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** We and a consumer that only counts take turns at the same topic. */
final class KafkaBenchmark {
    private static final String BARE_CONSUMER = "A bare consumer";
    private static final int PARTITIONS = 4;
    private static final double ENOUGH = 200_000;

    private KafkaBenchmark() {}

    static Result backlog(BenchEnvironment lab) throws Exception {
        int records = lab.settings.rows();
        Result result = new Result("Kafka: backlog of %,d JSON records", records);
        try (LocalKafka kafka = new LocalKafka(lab.folder.resolve("kafka"));
                OrderEvents orders = new OrderEvents(kafka, "orders", PARTITIONS)) {
            orders.write(records);
            Map<String, String> parameters = new HashMap<>(kafka.parameters());
            // Otherwise the clock would run on while the last few records wait for their time.
            parameters.putAll(Map.of(
                    TopicProperties.TOPICS.getName(),
                    orders.topic,
                    TopicProperties.FLUSH_TIME.getName(),
                    "500 millis"));
            for (int round = 0; round < lab.settings.rounds(); round++) {
                try (Deployment ours = lab.install(
                        FlowDescription.of(KafkaFlowSource.KAFKA, DestinationKind.DUCKDB), lab.duckDb, parameters)) {
                    result.add(MySqlBenchmarks.OURS, records, ours.loadRecords(records));
                }
                Comparison comparison = orders.compare(lab.duckDb);
                if (!comparison.isEqual()) {
                    throw new IllegalStateException("The copy differs from the topic: " + comparison);
                }
                result.add(BARE_CONSUMER, Map.of(Units.RATE, bareRate(kafka, orders.topic, records)));
            }
        }
        result.atLeast(
                "Records a second",
                result.median(MySqlBenchmarks.OURS, Units.RATE),
                Math.min(ENOUGH, result.median(BARE_CONSUMER, Units.RATE) / 2));
        return result;
    }

    private static double bareRate(LocalKafka kafka, String topic, int records) {
        long began = System.nanoTime();
        try (KafkaConsumer<byte[], byte[]> consumer = kafka.consumer(topic)) {
            int read = 0;
            while (read < records) {
                read += consumer.poll(Duration.ofSeconds(1)).count();
            }
            return records * 1e9 / (System.nanoTime() - began);
        }
    }
}
