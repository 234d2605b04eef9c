package io.nificdc.connectors.sql.schema;

import io.nificdc.api.destination.DryRun;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.SqlExecutor;
import io.nificdc.connectors.sql.control.TableRegistry;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Lists the statements that a start would run for each of the destination's tables, without running them. */
public final class SqlDryRun implements DryRun {
    private final SqlExecutor executor;
    private final NameMapping naming;
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final Map<List<String>, TableId> sourcesByName = new HashMap<>();

    public SqlDryRun(Warehouse warehouse, SqlExecutor executor, NameMapping naming) {
        this.executor = executor;
        this.naming = naming;
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
    }

    @Override
    public List<String> statements(TableId table, ReplicationSpec spec, boolean adopted) {
        Generation first = new Generation(table, Instant.now().getEpochSecond(), 1);
        return executor.call(session -> statements(session, naming.mapping(first, spec), adopted));
    }

    private List<String> statements(Session session, TableMapping mapping, boolean adopted) throws SQLException {
        mapping.requireDistinctNames(dialect);
        TableId target = mapping.target();
        TableId earlier = sourcesByName.putIfAbsent(
                List.of(dialect.fold(target.schema()), dialect.fold(target.name())), mapping.source());
        if (earlier != null) {
            throw TargetTable.taken(mapping, earlier);
        }
        TableRegistry registry = new TableRegistry(session, warehouse);
        String otherOwner = registry.otherOwners(List.of(target)).get(target);
        if (otherOwner != null) {
            throw registry.refusal(mapping, otherOwner);
        }
        Map<String, ExistingColumn> columns = warehouse.columns(session, target);
        if (columns.isEmpty()) {
            return List.of(
                    dialect.createSchema(target.schema()),
                    warehouse.format(session).create(dialect.table(target), mapping.targetColumns()));
        }
        if (!TargetTable.hasMetadata(columns)
                || (!adopted
                        && warehouse
                                .columns(session, ControlTables.installationName(warehouse.dialect()))
                                .isEmpty())) {
            throw TargetTable.foreign(mapping, columns);
        }
        if (!adopted) {
            TargetTable.inspect(session, warehouse, mapping);
        }
        return Stream.concat(
                        Stream.of("-- " + target + " exists, and is kept"),
                        new ExistingTableAdoption(session, warehouse, mapping)
                                .compareCopiedColumns().orElse(List.of()).stream()
                                        .map(difference -> "-- A snapshot would see to this: " + difference))
                .toList();
    }
}
