package io.nificdc.engine.runtime;

import io.nificdc.api.health.Counter;
import io.nificdc.api.model.TableId;
import java.util.HashMap;
import java.util.Map;

/** What has been counted since it was last handed on, by the counters' titles. Thread-safe. */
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
