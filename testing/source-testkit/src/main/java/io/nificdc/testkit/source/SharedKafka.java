package io.nificdc.testkit.source;

import io.nificdc.servers.kafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** One real broker for all tests. Each test takes topics of its own. */
public final class SharedKafka {
    public static final LocalKafka BROKER = start();

    private static final AtomicInteger TOPICS = new AtomicInteger();

    private SharedKafka() {}

    private static LocalKafka start() {
        try {
            return new LocalKafka(Files.createTempDirectory(Path.of("target"), "kafka"));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String newName() {
        return "topic" + TOPICS.incrementAndGet() + "x";
    }
}
