package io.nificdc.engine.simulation;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** A NiFi connection, perhaps behind a slow processor. It keeps no order. */
final class ModelQueue<T> {
    private record Item<T>(T content, Instant arrives) {}

    private final List<Item<T>> items = new ArrayList<>();
    private final Random random;
    private final InstantSource clock;
    private final Duration delay;

    ModelQueue(Random random, InstantSource clock, Duration delay) {
        this.random = random;
        this.clock = clock;
        this.delay = delay;
    }

    void add(T content) {
        items.add(new Item<>(content, clock.instant().plus(delay)));
    }

    /** Hands any one item over, and takes it back if that throws. Returns false if none has arrived. */
    boolean process(Consumer<T> processor) {
        List<Item<T>> arrived = items.stream()
                .filter(item -> !item.arrives.isAfter(clock.instant()))
                .toList();
        if (arrived.isEmpty()) {
            return false;
        }
        Item<T> item = arrived.get(random.nextInt(arrived.size()));
        items.remove(item);
        boolean done = false;
        try {
            processor.accept(item.content);
            done = true;
        } finally {
            if (!done) {
                items.add(item);
            }
        }
        return true;
    }

    /** Loses an item, repeats one, or is emptied. */
    void disturb() {
        if (!items.isEmpty()) {
            int any = random.nextInt(items.size());
            switch (random.nextInt(3)) {
                case 0 -> items.remove(any);
                case 1 -> items.add(items.get(any));
                default -> items.clear();
            }
        }
    }
}
