package io.nificdc.sandbox.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.sql.topic.SqlTopicTable;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.topic.Broker;
import io.nificdc.core.topic.RecordFormat;
import io.nificdc.core.topic.TopicSettings;
import io.nificdc.core.topic.load.TopicLoader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;

/** A consumer on a thread of its own, as Load Kafka Topics runs it. */
public final class Loading implements AutoCloseable {
    final List<String> reports = new CopyOnWriteArrayList<>();
    final List<TopicLoader.Stored> flushes = new CopyOnWriteArrayList<>();
    final Map<String, Long> counts = new ConcurrentHashMap<>();
    public volatile Map<String, String> status = Map.of();

    private final FutureTask<Boolean> thread;
    private volatile boolean stopping;

    /** Lets a test pass over minutes of waiting. */
    volatile Duration clockAhead = Duration.ZERO;

    public Loading(Map<String, String> parameters, Warehouse warehouse) {
        this(parameters, warehouse, UnaryOperator.identity());
    }

    Loading(Map<String, String> parameters, Warehouse warehouse, UnaryOperator<RecordFormat> format) {
        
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
                    TopicLoader.Look look = loader.look();
                    status = look.viewState();
                    look.counts().forEach((title, count) -> counts.merge(title, count, Long::sum));
                }
                loader.stop();
            } catch (UnavailableException e) {
                reports.add(e.getMessage());
            }
            return true;
        });
        Thread.ofPlatform().daemon().start(thread);
    }

    void awaitReport(String... parts) {
        TopicTest.eventually()
                .untilAsserted(() -> assertThat(reports)
                        .anySatisfy(report -> assertThat(report).contains(parts)));
    }

    @Override
    public void close() throws Exception {
        stopping = true;
        thread.get();
    }
}
