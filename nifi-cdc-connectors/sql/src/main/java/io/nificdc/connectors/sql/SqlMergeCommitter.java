package io.nificdc.connectors.sql;

import io.nificdc.api.destination.Maintenance;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.MergeCommitter;
import io.nificdc.api.model.Generation;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Commits each merge as one {@link MergeTransaction}, and does the upkeep between them. */
final class SqlMergeCommitter implements MergeCommitter, Maintenance {
    private final Warehouse warehouse;
    private final SqlExecutor sql;
    private final NameMapping naming;
    private final Dialect dialect;
    private final MergeTransaction.Memory merges;

    SqlMergeCommitter(Warehouse warehouse, SqlExecutor sql, NameMapping naming) {
        this.warehouse = warehouse;
        this.sql = sql;
        this.naming = naming;
        this.dialect = warehouse.dialect();
        this.merges = new MergeTransaction.Memory();
    }

    /** When each journal was last tested for masks, by the source's clock. */
    private final Map<Generation, Instant> testedAt = new ConcurrentHashMap<>();

    @Override
    public Optional<List<Merge.Result>> commit(Merge merge) {
        sql.upgrade();
        if (dialect.has(Dialect.Trait.HAS_POLICIES)) {
            lookAgainEachHour(merge);
        }
        return sql.call(session -> new MergeTransaction(session, warehouse, naming, merge, merges).run());
    }

    /** A tag may begin to mask a journal at any time, and merges would copy the masks. Only a table's first merge tests for that. */
    private void lookAgainEachHour(Merge merge) {
        merge.upTo()
                .sourceTime()
                .ifPresent(now -> merge.steps().forEach(step -> {
                    Instant last = testedAt.computeIfAbsent(step.generation(), first -> now);
                    if (Duration.between(last, now).toHours() >= 1) {
                        testedAt.put(step.generation(), now);
                        merges.forget(step.generation());
                    }
                }));
    }

    @Override
    public void run() {
        if (merges.pendingRows.mayBeLeft() && warehouse.slicing().isPresent()) {
            sql.run(session -> merges.pendingRows.removeAll(session, warehouse));
        }
        try {
            warehouse.tidy();
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    void forget(Generation generation) {
        merges.forget(generation);
        testedAt.remove(generation);
    }

    void removePendingRows(Session session, TableMapping mapping) throws SQLException {
        if (warehouse.slicing().isPresent()) {
            merges.pendingRows.remove(session, warehouse, List.of(mapping));
        }
    }
}
