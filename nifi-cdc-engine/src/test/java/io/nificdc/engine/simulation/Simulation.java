package io.nificdc.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.MergeTooLargeException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.MemoryStorage;
import io.nificdc.engine.snapshot.ChunkRequest;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.engine.stream.StartSettings;
import io.nificdc.engine.verify.VerificationRuns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * Two nodes run the real engine classes while faults are injected (the "storm"), and then one runs without faults. There is one thread: at
 * any call to the outside, a task may fail, crash, or stall while other tasks run inside that call.
 */
public final class Simulation {
    private static final int STORM_STEPS = 900;
    private static final int CALM_ROUNDS = 6000;
    private static final int MAX_STALLED = 2;

    /** How many times as often as others they stall. */
    private static final Map<String, Integer> SLOW_CALLS = Map.of("copy", 40, "read", 6);

    final MemoryStorage storage = new MemoryStorage();
    final StateStore observer = new StateStore(storage, (level, message) -> {});
    final ModelDestination destination = new ModelDestination();
    final Set<TableId> listed = new TreeSet<>(ModelSource.TABLES);
    final List<String> log = new ArrayList<>();
    final ModelSource source;
    final String cron;
    StartSettings.From from = StartSettings.From.LATEST;

    /** Whether the parameters have a filter and Hard deletes. A reinstall loses them, once the destination has a copy. */
    boolean hasPrivacyRules;

    /** Whether every call to the outside fails. */
    boolean hasOutage;

    private final Random random;
    private final Invariants invariants;
    private final ModelNode[] nodes = new ModelNode[2];
    private final Map<String, Integer> events = new TreeMap<>();
    /** Per thousand calls. Each seed has its own weather, since some bugs need calm to show. */
    private final int faults;

    private final int stalls;
    private final int upheavals;

    /** A comparison needs a long storm, in which its table is seldom altered. */
    private final boolean compares;

    private final int stormSteps;
    private int secondPrimary;
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private boolean storm;
    private int stalled;
    private int steps;
    private int reasonsToSnapshot = ModelSource.TABLES.size();

    Simulation(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        source = new ModelSource(random, seed % 3 == 1);
        source.countsCommits = seed % 7 == 3;
        destination.expectsDifferences = seed % 5 == 2;
        invariants = new Invariants(storage, observer, source, destination);
        hasPrivacyRules = seed % 4 == 0;
        destination.expectsPrivacyRules = hasPrivacyRules;
        // A hashed or filtered value that is out of range would fail its table.
        destination.expectsOptions = hasPrivacyRules && seed % 3 != 1;
        source.isFiltered = destination.expectsOptions;
        cron = random.nextInt(4) == 0 ? "0/10 * * * * ?" : "* * * * * ?";
        faults = oneOf(0, 2, 10);
        stalls = oneOf(1, 6, 20);
        upheavals = oneOf(0, 0, 3, 8);
        secondPrimary = oneOf(0, 4, 25);
        compares = random.nextInt(4) == 0;
        stormSteps = compares ? 3 * STORM_STEPS : STORM_STEPS;
        Duration slowProcessor = Duration.ofSeconds(oneOf(0, 0, 0, 0, 0, 5));
        Arrays.setAll(
                nodes,
                unused -> new ModelNode(
                        this,
                        new ModelNode.Queues(
                                new ModelQueue<>(random, this::now, Duration.ZERO),
                                new ModelQueue<>(random, this::now, slowProcessor),
                                new ModelQueue<>(random, this::now, slowProcessor))));
    }

    /** Throws an {@link AssertionError} if a guarantee is broken. Returns how often each kind of event happened. */
    public static Map<String, Integer> run(long seed) {
        Simulation simulation = new Simulation(seed);
        CalmChecks checks = new CalmChecks(simulation);
        try {
            simulation.weatherTheStorm();
            checks.recover();
            // Once more in peace, where no other fault can make up for a missing rule.
            simulation.giveReasonToSnapshot();
            simulation.repairWhileChanging();
            checks.recover();
            checks.repairAnEdit();
            checks.suspectAnEdit();
            checks.hangOneTask();
            checks.stayIdle();
        } catch (AssertionError e) {
            throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
        }
        simulation.events.put("commits checked in histories", simulation.invariants.commitsInHistories);
        simulation.events.putAll(simulation.destination.events());
        return simulation.events;
    }

    Instant now() {
        return now;
    }

    void skip(Duration time) {
        now = now.plus(time);
    }

    /** The node that runs outside the storm. */
    ModelNode primary() {
        return nodes[0];
    }

    /** Runs each task of the primary node once. */
    void runRound() {
        nodes[0].tasks.forEach(task -> run(nodes[0], task));
    }

    /** The most snapshots that the faults so far can justify. */
    int reasonsToSnapshot() {
        return reasonsToSnapshot;
    }

    boolean hasCheckpoint() {
        return observer.read().checkpoint() != null;
    }

    void route(ChunkRequest request) {
        // A request may reach either node, or both.
        for (int copies = storm ? 1 + random.nextInt(2) : 1; copies > 0; copies--) {
            nodes[storm ? random.nextInt(2) : 0].queues.requests().add(request);
        }
    }

    /** Half of the storms meet the first snapshots, and half a connector that is replicating. */
    private void weatherTheStorm() {
        if (compares || destination.expectsDifferences || random.nextBoolean()) {
            calmUntil("the first load", this::isCurrent);
        }
        storm = true;
        while (steps < stormSteps) {
            step();
        }
        storm = false;

        events.put("comparisons in the storm", destination.events().getOrDefault("comparisons", 0));
        events.put("values out of range", source.valuesOutOfRange());
        events.put("merges in the storm", (int)
                log.stream().filter(line -> line.startsWith("{")).count());
    }

    private void step() {
        steps++;
        now = now.plusMillis(random.nextInt(160));
        int dice = random.nextInt(1000);
        if (dice < 100) {
            source.commitChanges(ModelSource.TABLES);
        } else if (dice < (compares ? 101 : 108)) {
            changeInPlace();
        } else if (dice < (compares ? 192 : 190)) {
            source.revealOneCommit();
        } else if (dice < 193) {
            giveReasonToSnapshot();
        } else if (dice < 194 + 2 * faults) {
            ModelNode.Queues queues = nodes[random.nextInt(2)].queues;
            oneOf(queues.requests(), queues.rows(), queues.changes(), queues.changes())
                    .disturb();
            count("queue faults");
        } else if (dice >= 1000 - upheavals) {
            moveTheReader();
        } else if (destination.expectsDifferences && dice >= 302 && dice < 320) {
            changeWithoutLogging();
        } else if (compares && dice >= 300 && dice < 320) {
            ModelNode node = nodes[random.nextInt(2)];
            run(node, new ModelNode.Task(() -> askForComparison(node)));
        } else {
            int task = random.nextInt(random.nextInt(5) == 0 ? ModelNode.PRIMARY_ONLY_TASKS : nodes[0].tasks.size());
            boolean primaryOnly = task < ModelNode.PRIMARY_ONLY_TASKS;
            ModelNode node = nodes[random.nextInt(100) < (primaryOnly ? secondPrimary : 30) ? 1 : 0];
            if (primaryOnly && node == nodes[1]) {
                count("steps of a second primary");
            }
            run(node, node.tasks.get(task));
        }
    }

    private void changeWithoutLogging() {
        if (random.nextInt(4) > 0) {
            source.deleteParent();
        } else {
            source.exchangeRange(ModelSource.TABLES.get(random.nextInt(ModelSource.TABLES.size())));
        }
    }

    private void askForComparison(ModelNode asking) {
        VerificationState.Action action = oneOf(VerificationState.Action.values());
        if (random.nextInt(4) > 0) {
            asking.runs.start(action);
        } else {
            changeVerifications(asking, old -> old.schedule(action));
            count("scheduled runs");
        }
    }

    static void changeVerifications(ModelNode changing, UnaryOperator<VerificationState> change) {
        changing.context.state().update(state -> state.changeAll(table -> table.withVerification(change)));
    }

    private void changeInPlace() {
        TableId table = ModelSource.TABLES.get(random.nextInt(ModelSource.TABLES.size()));
        if (random.nextInt(4) == 0) {
            source.truncate(table);
            count("truncations");
            return;
        }
        source.alter(table);
        count("alterations");
        // The new values of a hashed or filtered column take a snapshot.
        reasonsToSnapshot += destination.expectsOptions ? 1 : 0;
        if (observer.read().tablesIn(TablePhase.INCREMENTAL_REPLICATION).stream()
                .noneMatch(state -> state.table().equals(table))) {
            // It may meet the table's snapshot.
            reasonsToSnapshot++;
        }
    }

    private void moveTheReader() {
        // Snapshots that are not published yet start again.
        reasonsToSnapshot += ModelSource.TABLES.size();
        switch (random.nextInt(7)) {
            case 0, 1 -> {
                source.failOver();
                count("failovers");
            }
            case 2 -> {
                source.purge();
                count("purged logs");
            }
            case 3 -> {
                // Drift that a merge suspects reaches the status view one step later. Until then only the state has it.
                if (!destination.hasUnreportedDrift) {
                    reinstall();
                }
            }
            default -> {
                from = from == StartSettings.From.LATEST ? StartSettings.From.EARLIEST : StartSettings.From.LATEST;
                Arrays.stream(nodes).forEach(node -> node.readFrom(from));
                count(observer.read().isRereading() ? "cancelled re-reads" : "changed starting positions");
            }
        }
    }

    private void reinstall() {
        Arrays.stream(nodes).forEach(ModelNode::kill);
        if (destination.expectsPrivacyRules) {
            hasPrivacyRules = destination.copies().isEmpty();
            count(hasPrivacyRules ? "reinstalls with their rules" : "lost privacy rules");
        }
        if (destination.position() != null && source.hasPurged(destination.position())) {
            // The new connector begins at the last merge, and so meets a gap again that the old one had passed.
            reasonsToSnapshot += ModelSource.TABLES.size();
        }
        storage.clear();
        invariants.forgetMergedPosition();
        destination.forgetRetiredGenerations();
        Arrays.setAll(nodes, index -> new ModelNode(this, nodes[index].queues));
        count("reinstalls");
    }

    private void giveReasonToSnapshot() {
        TableId table = ModelSource.TABLES.get(random.nextInt(ModelSource.TABLES.size()));
        reasonsToSnapshot += ModelSource.TABLES.size();
        switch (random.nextInt(6)) {
            case 0 -> {
                // Nothing could remember a rule that the parameters, the state and the destination have all lost.
                if (hasPrivacyRules == destination.expectsPrivacyRules
                        || observer.read().privacy().rulesRestored()) {
                    destination.wipe();
                    count("deleted destinations");
                }
            }
            case 1, 2 -> {
                if (!listed.remove(table)) {
                    listed.add(table);
                }
                Arrays.stream(nodes).forEach(node -> node.select(listed));
                count("changed lists");
            }
            default -> {
                source.rewrite(table);
                count("unlogged changes");
            }
        }
    }

    /** Called at each of a node's seams. */
    void interfere(ModelNode node, String call) {
        invariants.check();
        if (hasOutage) {
            throw new UnavailableException("injected");
        }
        if (!storm) {
            return;
        }
        int dice = random.nextInt(4000);
        if (dice < faults) {
            int index = node == nodes[0] ? 0 : 1;
            node.kill();
            nodes[index] = new ModelNode(this, node.queues);
            count("crashes");
        } else if (dice < 4 * faults) {
            count("failed calls");
            if (call.equals("commit")) {
                count("merges that were too large");
                throw new MergeTooLargeException("injected", null, null);
            }
            throw new UnavailableException("injected");
        } else if (dice < 4 * (faults + stalls * SLOW_CALLS.getOrDefault(call, 1)) && stalled < MAX_STALLED) {
            count("stalls");
            stalled++;
            // A node that stalls may lose its primary role meanwhile.
            int usualSecondPrimary = secondPrimary;
            secondPrimary = oneOf(secondPrimary, node == nodes[0] ? 100 : 0);
            for (int left = random.nextInt(oneOf(5, 30, 200)); left >= 0 && steps < stormSteps; left--) {
                step();
            }
            secondPrimary = usualSecondPrimary;
            stalled--;
        }
    }

    private void run(ModelNode node, ModelNode.Task task) {
        if (task.running || node.isBlocked()) {
            return;
        }
        task.running = true;
        try {
            task.work.run();
        } catch (UnavailableException | ModelNode.Crash retriedLater) {
            count("interrupted tasks");
        } finally {
            task.running = false;
        }
        invariants.check();
    }

    /** Few comparisons come to their end in a storm, so here they meet changes that the log lacks without one. */
    private void repairWhileChanging() {
        for (int round = 0; destination.expectsDifferences && round < 100; round++) {
            now = now.plusMillis(500);
            if (random.nextInt(3) == 0) {
                source.commitChanges(ModelSource.TABLES);
                changeWithoutLogging();
            }
            source.revealOneCommit();
            runRound();
        }
    }

    boolean isCurrent() {
        ConnectorState state = observer.read();
        return state.merged() != null
                && state.merged().equals(state.checkpoint())
                && !state.isRereading()
                && !VerificationRuns.isRunning(state)
                && state.timeline().server().equals(source.server())
                && (state.stream().rewind() == null) == (from == StartSettings.From.LATEST)
                && ModelSource.entriesBefore(state.merged()) == source.end()
                && state.tables().keySet().equals(listed)
                && state.tables().values().stream()
                        .allMatch(table -> table.phase() == TablePhase.INCREMENTAL_REPLICATION
                                && table.replay() == null
                                && destination.hasPublished(table.generation()));
    }

    void calmUntil(String what, BooleanSupplier condition) {
        for (int round = 0; !condition.getAsBoolean(); round++) {
            assertThat(round)
                    .as(() -> "rounds until " + what + ": " + observer.read() + " "
                            + destination.control().read())
                    .isLessThan(CALM_ROUNDS);
            // Tables that have healed too often, or were compared a moment ago, wait for minutes.
            boolean paused = observer.read().tables().values().stream()
                    .anyMatch(table -> table.phase() == TablePhase.NEW
                            ? table.resnapshots().pausedUntil(now).isPresent()
                            : table.verification().driftOffset() != 0
                                    && table.verification().pausedUntil() > now.getEpochSecond() + 10);
            now = now.plusMillis(paused ? 10_000 : 250);
            source.revealOneCommit();
            runRound();
        }
    }

    private void count(String event) {
        events.merge(event, 1, Integer::sum);
    }

    @SafeVarargs
    final <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
