package io.nificdc.servers.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.topic.Partition;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.ServerProcess;
import io.nificdc.servers.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A real Kafka broker on loopback. */
public final class LocalKafka implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final int port = ServerProcess.freePort();
    private final Path home;
    private final String[] javaOptions;
    private final Admin admin;
    private ServerProcess process;

    public LocalKafka(Path folder) throws IOException, InterruptedException {
        this(folder, "", "");
    }

    /**
     * @param listeners more of them, each after a comma
     * @param settings more lines of server.properties
     */
    public LocalKafka(Path folder, String listeners, String settings, String... javaOptions)
            throws IOException, InterruptedException {
        home = Files.createDirectories(folder).toAbsolutePath();
        this.javaOptions = javaOptions;
        int controller = ServerProcess.freePort();
        Files.writeString(
                home.resolve("server.properties"),
                String.format(Locale.ROOT, """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@127.0.0.1:%1$d
                controller.listener.names=CONTROLLER
                listeners=CONTROLLER://127.0.0.1:%1$d,PLAINTEXT://127.0.0.1:%2$d%3$s
                listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
                log.dirs=data
                auto.create.topics.enable=false
                group.initial.rebalance.delay.ms=0
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                %4$s
                """, controller, port, listeners, settings));
        Path log = home.resolve("broker.log");
        if (new ProcessBuilder(java(
                                "kafka.tools.StorageTool",
                                "format",
                                "--cluster-id=" + Uuid.randomUuid(),
                                "--config=server.properties"))
                        .directory(home.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("Kafka's storage could not be formatted. See " + log);
        }
        process = start();
        admin = Admin.create(client(Map.of()));
    }

    private ServerProcess start() throws IOException {
        Path log = home.resolve("broker.log");
        ServerProcess started =
                new ServerProcess(java(ArrayUtils.addAll(javaOptions, "kafka.Kafka", "server.properties")), home, log);
        Waiting.until("Kafka to start", PATIENCE, () -> {
            started.requireAlive("Kafka");
            return Files.readString(log).contains("Kafka Server started");
        });
        return started;
    }

    /** Shuts the broker down, and returns the folder of its logs. */
    public Path stop() {
        process.close();
        return home.resolve("data");
    }

    public void startAgain() throws IOException {
        process = start();
    }

    private static List<String> java(String... arguments) {
        return List.of(ArrayUtils.insert(
                0,
                arguments,
                Checkout.javaTool("java"),
                "-Xmx768m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.net.preferIPv4Stack=true",
                "-cp",
                System.getProperty("java.class.path")));
    }

    public String servers() {
        return "127.0.0.1:" + port;
    }

    /** The flow's parameters that lead here. */
    public Map<String, String> parameters() {
        return Map.of("Kafka Bootstrap Servers", servers());
    }

    private Map<String, Object> client(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", servers());
        return all;
    }

    public Admin admin() {
        return admin;
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
        return new KafkaProducer<>(client(settings), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** At the beginning of every partition of the topic, and in no group. */
    public KafkaConsumer<byte[], byte[]> consumer(String topic) {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                client(Map.of(
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "max.poll.records",
                        "5000",
                        "receive.buffer.bytes",
                        "-1")),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(partitions(topic));
        return consumer;
    }

    /** Returns once every partition has its leader. */
    public void createTopic(String topic, int partitions) {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        Waiting.until(
                "the topic " + topic,
                PATIENCE,
                () -> admin.listTopics().names().get().contains(topic));
        ends(topic);
    }

    private List<TopicPartition> partitions(String topic) {
        return requireNonNull(
                        admin.describeTopics(List.of(topic)).topicNameValues().get(topic))
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .partitions()
                .stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
    }

    /** The offset that each partition's next record will get. */
    public Map<Partition, Long> ends(String topic) {
        return admin
                .listOffsets(partitions(topic).stream()
                        .collect(toMap(partition -> partition, unused -> OffsetSpec.latest())))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .entrySet()
                .stream()
                .collect(toMap(
                        end -> new Partition(topic, end.getKey().partition()),
                        end -> end.getValue().offset()));
    }

    /** Whether Load Kafka Topics shows every partition as loaded up to its end. */
    public static boolean isLoaded(Map<Partition, Long> ends, Map<String, String> viewState) {
        return ends.entrySet().stream()
                .allMatch(end -> viewState
                        .getOrDefault(end.getKey().toString(), "")
                        .contains("next offset " + end.getValue() + ","));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        process.kill();
    }
}
