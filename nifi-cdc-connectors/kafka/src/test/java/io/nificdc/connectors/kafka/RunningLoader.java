package io.nificdc.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.RecordFormat;
import io.nificdc.connectors.sql.topic.SqlTopicTable;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.engine.topic.TopicLoader;
import io.nificdc.engine.topic.TopicSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;

/** A consumer on a thread of its own, as Load Kafka Topics runs it. */
public final class RunningLoader implements AutoCloseable {
    public final List<String> reports = new CopyOnWriteArrayList<>();
    public final List<TopicLoader.CompletedFlush> flushes = new CopyOnWriteArrayList<>();
    public final Map<String, Long> counts = new ConcurrentHashMap<>();
    public volatile Map<String, String> status = Map.of();

    private final FutureTask<Boolean> thread;
    private volatile boolean stopping;

    /** Lets a test pass over minutes of waiting. */
    public volatile Duration clockAhead = Duration.ZERO;

    public RunningLoader(Map<String, String> parameters, Warehouse warehouse) {
        this(parameters, warehouse, UnaryOperator.identity());
    }

    public RunningLoader(Map<String, String> parameters, Warehouse warehouse, UnaryOperator<RecordFormat> format) {

        TopicSettings settings = new Parameters(parameters).settings();
        thread = new FutureTask<>(() -> {
            try (warehouse;
                    Broker broker = new Parameters(parameters).broker();
                    TopicLoader loader = new TopicLoader(
                            broker,
                            format.apply(broker.newFormat()),
                            SqlTopicTable.in(warehouse),
                            settings,
                            Map.of(),
                            (level, message) -> reports.add(level + " " + message),
                            () -> Instant.now().plus(clockAhead))) {
                while (!stopping) {
                    flushes.addAll(loader.step());
                    TopicLoader.Status current = loader.checkStatus();
                    status = current.viewState();
                    current.counts().forEach((title, count) -> counts.merge(title, count, Long::sum));
                }
                loader.stop();
            } catch (UnavailableException e) {
                reports.add(e.getMessage());
            }
            return true;
        });
        Thread.ofPlatform().daemon().start(thread);
    }

    public void awaitReport(String... parts) {
        TopicTestBase.eventually()
                .untilAsserted(() -> assertThat(reports)
                        .anySatisfy(report -> assertThat(report).contains(parts)));
    }

    @Override
    public void close() throws Exception {
        stopping = true;
        thread.get();
    }
}
