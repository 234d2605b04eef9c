package io.nificdc.connectors.sql;

import io.nificdc.api.destination.PurgeRequest;
import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.destination.TableAdmin;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Slicing;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Looks into the replicated tables and their archives, erases excluded values from them, and archives them. */
final class SqlReplicatedTables implements ReplicatedTables, TableAdmin {
    private final Warehouse warehouse;
    private final SqlExecutor sql;
    private final NameMapping naming;
    private final Dialect dialect;

    SqlReplicatedTables(Warehouse warehouse, SqlExecutor sql, NameMapping naming) {
        this.warehouse = warehouse;
        this.sql = sql;
        this.naming = naming;
        this.dialect = warehouse.dialect();
    }

    /** How far each table's unfinished purge of documents has come. */
    private final Map<TableId, Map<StoredCopies.PathIn, StoredDocuments.Cursor>> purges = new ConcurrentHashMap<>();

    @Override
    public Map<TableId, Integer> ownedTables() {
        return sql.call(session -> sql.exists(session, ControlTables.INSTALLATION)
                ? sql.control(session).ownedTables()
                : Map.of());
    }

    @Override
    public Optional<String> storedRules() {
        return sql.call(session -> new RuleTable(session, warehouse).read());
    }

    @Override
    public StoredColumns storedColumns(TableId table) {
        return withCopies(table, session -> new StoredCopies(session, warehouse, table).columns());
    }

    @Override
    public List<String> storedFields(TableId table, List<String> paths) {
        return withCopies(table, session -> new StoredCopies(session, warehouse, table).fields(paths));
    }

    @Override
    public boolean purge(PurgeRequest purge) {
        return withCopies(purge.table(), session -> {
            if (!sql.control(session).isOwnedBy(purge.installation())) {
                throw new UnavailableException(warehouse.uri() + " belongs to another connector now");
            }
            boolean whole = new StoredCopies(session, warehouse, purge.table())
                    .purge(purge, purges.computeIfAbsent(purge.table(), table -> new ConcurrentHashMap<>()));
            if (whole) {
                purges.remove(purge.table());
            }
            return whole;
        });
    }

    private <T> T withCopies(TableId table, Session.Work<T> work) {

        return sql.call(session -> {
            try {
                return work.run(session);
            } catch (SQLException e) {
                if (warehouse.classify(e) == Warehouse.Fault.TRANSIENT) {
                    throw e;
                }
                throw sql.refused(table, "to have excluded or deleted values looked for and erased", e);
            }
        });
    }

    @Override
    public void archive(Generation generation, Instant time) {
        TableMapping mapping = naming.mappingWithoutColumns(generation);
        sql.run(session -> {
            if (!TargetTable.hasMetadata(warehouse.columns(session, mapping.target()))) {
                return;
            }
            Slicing slicing = warehouse.slicing().orElse(null);
            if (slicing != null && !sql.exists(session, mapping.archive(time))) {
                new MeasuredTable(session, warehouse, slicing, mapping.target()).copyTo(dialect, mapping.archive(time));
            } else {
                session.execute("CREATE " + warehouse.format(session).keyword() + " IF NOT EXISTS "
                        + dialect.table(mapping.archive(time)) + " " + dialect.copyOf(mapping.target()));
            }
        });
    }

    /** A new generation may write documents that an unfinished purge has passed already. */
    void restartPurge(TableId table) {
        purges.remove(table);
    }
}
