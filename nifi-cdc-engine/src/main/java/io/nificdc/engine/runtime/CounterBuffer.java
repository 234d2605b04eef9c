package io.nificdc.engine.runtime;

import io.nificdc.api.health.Counter;
import io.nificdc.api.model.TableId;
import java.util.HashMap;
import java.util.Map;

/** Adds up counts by counter title until they are drained. This class is thread-safe. */
public final class CounterBuffer {
    private Map<String, Long> counts = new HashMap<>();

    public void add(Counter counter, long count) {
        add(counter.title(), count);
    }

    public void add(Counter counter, TableId table, long count) {
        add(counter.titleFor(table), count);
    }

    public void addAll(Map<String, Long> more) {
        more.forEach(this::add);
    }

    public void addSubstituted(TableId table, Map<String, Long> nulledByColumn) {
        nulledByColumn.values().forEach(count -> add(Counter.VALUES_SUBSTITUTED, table, count));
    }

    private synchronized void add(String title, long count) {
        if (count != 0) {
            counts.merge(title, count, Long::sum);
        }
    }

    public synchronized Map<String, Long> drain() {
        Map<String, Long> drained = counts;
        counts = new HashMap<>();
        return drained;
    }
}
