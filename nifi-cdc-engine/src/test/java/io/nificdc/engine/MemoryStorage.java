package io.nificdc.engine;

import com.fasterxml.jackson.core.Version;
import io.nificdc.engine.state.StateStorage;
import java.util.Map;

/** State storage with NiFi's compare-and-set. */
public final class MemoryStorage implements StateStorage {
    private Map<String, String> stored = Map.of();
    private int writes;

    public synchronized Map<String, String> entries() {
        return stored;
    }

    public synchronized void clear() {
        stored = Map.of();
        writes++;
    }

    public synchronized int writes() {
        return writes;
    }

    @Override
    public synchronized Version read() {
        Map<String, String> seen = stored;
        int seenWrites = writes;
        return new Version() {
            @Override
            public Map<String, String> entries() {
                return seen;
            }

            @Override
            public boolean replaceWith(Map<String, String> entries) {
                return replace(seenWrites, entries);
            }
        };
    }

    private synchronized boolean replace(int seenWrites, Map<String, String> entries) {
        if (seenWrites != writes) {
            return false;
        }
        stored = entries;
        writes++;
        return true;
    }
}
