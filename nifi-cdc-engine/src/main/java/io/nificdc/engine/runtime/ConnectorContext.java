package io.nificdc.engine.runtime;

import io.nificdc.api.health.Reporter;
import io.nificdc.api.support.MemoryBudget;
import io.nificdc.engine.state.StateSizeLimit;
import io.nificdc.engine.state.StateStorage;
import io.nificdc.engine.state.StateStore;
import java.time.InstantSource;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;

/** What the components of one connector share on one machine. */
public record ConnectorContext(
        StateStore state,
        DurableCheckpoint durable,
        InFlightBatches inFlightBatches,
        Reporter reporter,
        InstantSource clock,
        Queue<DifferenceReport> differences,
        CounterBuffer counts,

        HealthCheck health,
        MemoryBudget memory) {
    /** Uses the memory budget that all connectors in this JVM share. */
    public ConnectorContext(StateStorage storage, Reporter reporter, InstantSource clock) {
        this(storage, reporter, clock, MemoryBudget.HEAP);
    }

    public ConnectorContext(StateStorage storage, Reporter reporter, InstantSource clock, MemoryBudget memory) {
        this(
                new StateStore(storage, reporter),
                new DurableCheckpoint(clock, storage.syncDelay()),
                new InFlightBatches(clock),
                reporter,
                clock,
                new LinkedBlockingQueue<>(StateSizeLimit.MOST_TABLES),
                new CounterBuffer(),
                new HealthCheck(clock),
                memory);
    }
}
