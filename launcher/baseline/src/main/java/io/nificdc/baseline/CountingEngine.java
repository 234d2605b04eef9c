package io.nificdc.baseline;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Runs Debezium with a consumer that only counts. The arguments are a properties file and the number of rows to wait
 * for. The program prints the elapsed seconds and the CPU seconds up to the first row, and the same up to the last. It
 * then stays alive until its input ends, so that the benchmark can read its peak memory.
 */
public final class CountingEngine {
    private final long expected;
    private final long began = System.nanoTime();
    private final Duration cpuBefore = cpu();
    private final CompletableFuture<String> result = new CompletableFuture<>();
    private long rows;
    private String firstRow = "";

    private CountingEngine(long expected) {
        this.expected = expected;
    }

    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        Thread.ofPlatform()
                .daemon()
                .start(() -> System.out.println(new CountingEngine(Long.parseLong(arguments[1])).run(settings)));
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    private String run(Properties settings) {
        try {
            Thread.ofPlatform()
                    .daemon()
                    .start(DebeziumEngine.create(Connect.class)
                            .using(settings)
                            .using((success, message, failure) ->
                                    result.complete("It stopped after " + rows + " rows: " + message))
                            .notifying(this::count)
                            .build());
        } catch (RuntimeException e) {
            return "It could not start: " + e;
        }
        return result.completeOnTimeout("It gave up after an hour", 1, TimeUnit.HOURS)
                .join();
    }

    private void count(
            List<ChangeEvent<SourceRecord, SourceRecord>> events,
            DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
            throws InterruptedException {
        for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
            if (event.value().value() instanceof Struct change
                    && change.schema().field("op") != null
                    && rows++ == 0) {
                firstRow = spent();
            }
        }
        if (rows >= expected) {
            result.complete(rows > expected ? "It read " + rows + " rows" : firstRow + " " + spent());
        }
        if (!events.isEmpty()) {
            committer.markProcessed(events.getLast());
        }
        committer.markBatchFinished();
    }

    private String spent() {
        return (System.nanoTime() - began) / 1e9 + " " + cpu().minus(cpuBefore).toMillis() / 1e3;
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
