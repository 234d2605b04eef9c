package io.nificdc.lab.chaos;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.TableId;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.process.Waiting;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Injects seeded faults while money moves and an auditor reads, and then compares source and copy. */
public final class Chaos {
    private static final Duration CATCH_UP_PATIENCE = Duration.ofMinutes(3);

    /** A fault, what it hit, and how long it took until the copy was current again. */
    public record Survived(Fault fault, String detail, Duration took) {}

    public record Result(long transfers, long statesRead, List<Comparison> comparisons) {}

    private Chaos() {}

    /** Throws on a wrong state, if health hides a lasting fault, or if the connector does not recover. */
    public static Result run(Path folder, boolean toStandIn, int faults, long seed, Consumer<Survived> progress)
            throws Exception {
        Random random = new Random(seed);
        try (ChaosEnvironment rig = new ChaosEnvironment(folder, toStandIn)) {
            List<TableId> tables = new ArrayList<>(rig.bank.tables);
            ConsistencyChecker auditor = new ConsistencyChecker(rig.bank, rig.copy);
            Traffic traffic = rig.bank.transfers(seed);
            try (auditor;
                    traffic) {
                FaultInjector saboteur = new FaultInjector(rig, auditor, random);
                rig.flow().start();
                auditor.awaitCurrent();
                for (Fault fault : Fault.draw(faults, random)) {
                    progress.accept(survive(fault, saboteur, auditor));
                }
                tables.addAll(saboteur.addedTables());
            }
            Waiting.until(
                    "the copy to catch up", CATCH_UP_PATIENCE, () -> rig.flow().isCurrent(tables, rig.mysql.logEnd()));
            rig.awaitHealthy();
            requireOneSnapshot(rig);
            return new Result(traffic.transactions(), auditor.statesRead(), rig.mysql.compare(rig.copy, tables));
        }
    }

    /** Waiting for the copy makes sure that the next fault hits a connector that works. */
    private static Survived survive(Fault fault, FaultInjector saboteur, ConsistencyChecker auditor) throws Exception {
        Instant began = Instant.now();
        try {
            String detail = saboteur.inject(fault);
            auditor.awaitCurrent();
            return new Survived(fault, detail, Duration.between(began, Instant.now()));
        } catch (IllegalStateException e) {
            throw new IllegalStateException("At the fault '" + fault + "': " + e.getMessage(), e);
        }
    }

    private static void requireOneSnapshot(ChaosEnvironment rig) throws IOException {
        ConnectorState state = rig.flow().state().orElseThrow();
        for (TableId table : rig.bank.tables) {
            if (requireNonNull(state.tables().get(table)).generation().number() != 1) {
                throw new IllegalStateException(table + " was loaded again, which could hide a loss");
            }
        }
    }
}
