package io.nificdc.engine.topic;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicStatusView;
import io.nificdc.api.topic.TopicStatusView.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the status view up to date without keeping a warehouse awake. A row is written when its state or its
 * conditions change. A new offset alone is written only if loading runs SQL statements anyway. Only the polling thread
 * calls this class.
 */
final class TopicStatusWriter {
    /**
     * A change is written only after this delay, because an error that one retry fixes is not worth waking a warehouse
     * for.
     */
    private static final Duration WRITE_DELAY = Duration.ofSeconds(3);

    private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(5), Duration.ofMinutes(30));
    private static final Duration FINAL_WRITE_TIMEOUT = Duration.ofSeconds(10);

    private final TopicStatusView view;
    private final FlushExecutor workers;
    private final Reporter reporter;
    private final Map<Partition, Row> written = new HashMap<>();

    /** The partitions whose loading has run a statement since their row was written. */
    private final Set<Partition> loadedBySql = new HashSet<>();

    private final Map<String, TableId> loadedTopics = new TreeMap<>();
    private boolean hasRead;

    /** The task that a worker is running. Its result is the action to run next on the polling thread. */
    private @Nullable Future<Runnable> task;

    private @Nullable Instant differsSince;
    private Instant retryAt = Instant.MIN;
    private Duration retryDelay = Duration.ZERO;

    TopicStatusWriter(TopicStatusView view, FlushExecutor workers, Reporter reporter) {
        this.view = view;
        this.workers = workers;
        this.reporter = reporter;
    }

    /** Returns the topics that this process has loaded, and those of earlier processes once the view has been read. */
    Map<String, TableId> loadedTopics() {
        return loadedTopics;
    }

    void noteStatement(Partition partition) {
        loadedBySql.add(partition);
    }

    void advance(List<Row> rows, Instant now) {
        rows.stream()
                .filter(row -> !isWholeTopic(row.partition()))
                .forEach(row -> loadedTopics.put(row.partition().topic(), row.table()));
        // The row of a partition that has moved to another node is written by that node.
        Set<Partition> present = rows.stream().map(Row::partition).collect(toSet());
        written.keySet().removeIf(partition -> !present.contains(partition) && !isWholeTopic(partition));
        if (task != null && task.isDone()) {
            finish(task, now);
        }
        if (task != null || now.isBefore(retryAt)) {
            return;
        }
        if (!hasRead) {
            task = workers.submit(this::read);
            return;
        }
        List<Row> changed = rows.stream().filter(this::isDue).toList();
        Set<Partition> removed = written.keySet().stream()
                .filter(partition -> !present.contains(partition))
                .collect(toSet());
        if (changed.isEmpty() && removed.isEmpty()) {
            differsSince = null;
        } else if (differsSince == null) {
            differsSince = now;
        } else if (!now.isBefore(differsSince.plus(WRITE_DELAY))) {
            differsSince = null;
            loadedBySql.clear();
            task = workers.submit(() -> write(changed, removed, now));
        }
    }

    private static boolean isWholeTopic(Partition partition) {
        return partition.number() == TopicStatusView.WHOLE_TOPIC;
    }

    private boolean isDue(Row row) {
        Row before = written.get(row.partition());
        return before == null
                || !before.state().equals(row.state())
                || !before.conditions().equals(row.conditions())
                || loadedBySql.contains(row.partition());
    }

    private Runnable read() {
        Map<String, TableId> topics = view.loadedTopics();
        return () -> {
            topics.forEach(loadedTopics::putIfAbsent);
            hasRead = true;
        };
    }

    private Runnable write(List<Row> rows, Set<Partition> removed, Instant now) {
        view.write(rows, removed, now);
        return () -> {
            written.keySet().removeAll(removed);
            rows.forEach(row -> written.put(row.partition(), row));
            retryDelay = Duration.ZERO;
        };
    }

    private void finish(Future<Runnable> done, Instant now) {
        task = null;
        if (done.state() == Future.State.SUCCESS) {
            done.resultNow().run();
            return;
        }
        reporter.report(
                Reporter.Level.WARNING,
                "The status view is out of date, though loading goes on: "
                        + ErrorLog.explain(
                                TopicStatusWriter.class, "The status view cannot be written", done.exceptionNow()));
        retryDelay = BACKOFF.next(retryDelay);
        retryAt = now.plus(retryDelay);
    }

    /** Writes the final rows after any write that is under way, and waits a few seconds at most. */
    void writeFinal(List<Row> rows, Instant now) {
        Future<Runnable> earlier = task;
        Future<Runnable> last = workers.submit(() -> {
            if (earlier != null) {
                awaitEnd(earlier);
            }
            return write(rows, Set.of(), now);
        });
        awaitEnd(last);
    }

    private static void awaitEnd(Future<Runnable> work) {
        try {
            work.get(FINAL_WRITE_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            ErrorLog.log(TopicStatusWriter.class, "The status view cannot be written", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
