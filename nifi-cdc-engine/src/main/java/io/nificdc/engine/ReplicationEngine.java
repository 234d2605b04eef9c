package io.nificdc.engine;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.health.AcceptedConditions;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.source.Source;
import io.nificdc.api.support.MemoryBudget;
import io.nificdc.engine.merge.Merger;
import io.nificdc.engine.monitor.Monitor;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.runtime.BatchWriter;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.CronWindow;
import io.nificdc.engine.runtime.HealthCheck;
import io.nificdc.engine.runtime.ProcessorActivity;
import io.nificdc.engine.snapshot.ChunkFetcher;
import io.nificdc.engine.snapshot.SnapshotPlanner;
import io.nificdc.engine.snapshot.Throttle;
import io.nificdc.engine.state.StateStorage;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.engine.stream.LogReader;
import io.nificdc.engine.verify.VerificationRuns;
import java.time.Duration;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * One connector on one node. It makes the engine's stages, and counts each as running in health from then on. NiFi's
 * processors, the tests and the simulation all get their stages here, and call their steps in turn.
 */
public final class ReplicationEngine {
    private final ConnectorContext context;
    private final HealthCheck health;

    /** Uses the memory budget that all connectors in this JVM share. */
    public ReplicationEngine(StateStorage storage, Reporter reporter, InstantSource clock) {
        this(storage, reporter, clock, MemoryBudget.HEAP);
    }

    public ReplicationEngine(StateStorage storage, Reporter reporter, InstantSource clock, MemoryBudget memory) {
        context = new ConnectorContext(storage, reporter, clock, memory);
        health = context.health();
    }

    /** What the stages share. */
    public ConnectorContext context() {
        return context;
    }

    /** The stage that follows the source's log and sends its changes on in batches. */
    public LogReader startReader(LogReader.Settings settings) {
        return started(health.reader, new LogReader(context, settings));
    }

    /** The stage that finds the tables, and divides their snapshots and comparisons into chunks. */
    public SnapshotPlanner startPlanner(Source source, Destination destination, SnapshotPlanner.Settings settings) {
        return started(health.planner, new SnapshotPlanner(context, source, destination, settings));
    }

    /** The stage that reads the rows of those chunks. */
    public ChunkFetcher startFetcher(Source source, int fetchSize, ValueLimit limit, Throttle throttle) {
        return started(health.fetcher, new ChunkFetcher(context, source, fetchSize, limit, throttle));
    }

    /** The stage that stores batches in journals, or in load tables. */
    public BatchWriter startWriter(Destination destination, StagingTable.Role role) {
        return started(health.writerOf(role), new BatchWriter(context, destination.staging(), role));
    }

    /** The stage that moves staged rows into the replicated tables. A heartbeat of zero writes the status view only when it changes. */
    public Merger startMerger(
            Destination destination, CronWindow window, DeleteRules deletes, Duration statusHeartbeat) {
        return started(health.merger, new Merger(context, destination, window, deletes, statusHeartbeat));
    }

    /** The stage that asks for comparisons. Without a schedule, only the operator does. */
    public VerificationRuns startVerifier(@Nullable CronWindow schedule, VerificationState.Action action) {
        return started(health.verifier, new VerificationRuns(context, schedule, action));
    }

    /** The stage that reports lag and health. */
    public Monitor startMonitor(Source source, AcceptedConditions accepted) {
        return new Monitor(context, source, accepted);
    }

    private static <T> T started(ProcessorActivity activity, T stage) {
        activity.start();
        return stage;
    }
}
