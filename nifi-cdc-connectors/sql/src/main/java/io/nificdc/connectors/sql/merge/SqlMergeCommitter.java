package io.nificdc.connectors.sql.merge;

import io.nificdc.api.destination.Maintenance;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.MergeCommitter;
import io.nificdc.api.model.Generation;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.SqlExecutor;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.LargeValueStrategy;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Commits each merge as one {@link MergeTransaction}, and does the maintenance between merges. */
public final class SqlMergeCommitter implements MergeCommitter, Maintenance {
    private final Warehouse warehouse;
    private final SqlExecutor executor;
    private final NameMapping naming;
    private final LargeValueStrategy largeValues;
    private final MergeTransaction.History history = new MergeTransaction.History();

    /** The time at which each generation was last checked for policies, by the source's clock. */
    private final Map<Generation, Instant> checkedAt = new ConcurrentHashMap<>();

    public SqlMergeCommitter(Warehouse warehouse, SqlExecutor executor, NameMapping naming) {
        this.warehouse = warehouse;
        this.executor = executor;
        this.naming = naming;
        this.largeValues = warehouse.newLargeValueStrategy();
    }

    @Override
    public Optional<List<Merge.Result>> commit(Merge merge) {
        executor.upgrade();
        warehouse.policies().recheckInterval().ifPresent(interval -> expireChecks(merge, interval));
        return executor.call(
                session -> new MergeTransaction(session, warehouse, naming, merge, history, largeValues).run());
    }

    /** Only a generation's first merge checks for policies, so forgetting the generation repeats the check. */
    private void expireChecks(Merge merge, Duration interval) {
        merge.upTo()
                .sourceTime()
                .ifPresent(now -> merge.steps().forEach(step -> {
                    Instant last = checkedAt.computeIfAbsent(step.generation(), first -> now);
                    if (Duration.between(last, now).compareTo(interval) >= 0) {
                        checkedAt.put(step.generation(), now);
                        history.forget(step.generation());
                    }
                }));
    }

    @Override
    public void run() {
        try {
            largeValues.removeLeftovers();
            warehouse.maintain();
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    public void forget(Generation generation) {
        history.forget(generation);
        checkedAt.remove(generation);
    }

    public void removeLeftovers(Session session, TableMapping mapping) throws SQLException {
        largeValues.removeLeftovers(session, mapping);
    }
}
