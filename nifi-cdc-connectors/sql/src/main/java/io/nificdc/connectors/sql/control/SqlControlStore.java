package io.nificdc.connectors.sql.control;

import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Keeps the control state in the tables of the control schema. */
public final class SqlControlStore implements ControlStore {
    private final Warehouse warehouse;
    private final SqlExecutor executor;
    private final NameMapping naming;
    private final Dialect dialect;

    public SqlControlStore(Warehouse warehouse, SqlExecutor executor, NameMapping naming) {
        this.warehouse = warehouse;
        this.executor = executor;
        this.naming = naming;
        this.dialect = warehouse.dialect();
    }

    @Override
    public Optional<ControlState> read() {
        return executor.call(this::readState);
    }

    private Optional<ControlState> readState(Session session) throws SQLException {
        // Each merge reads the state, so the table is looked for only if that fails.
        try {
            return executor.control(session).readState(naming, warehouse.format(session));
        } catch (SQLException e) {
            if (warehouse.classify(e) == Warehouse.Fault.TRANSIENT
                    || executor.exists(session, ControlTables.installationName(dialect))) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public boolean hasVanished() {
        return warehouse.hasVanished();
    }

    @Override
    public boolean isAbandoned() {
        return executor.call(this::isAbandoned);
    }

    private boolean isAbandoned(Session session) throws SQLException {
        List<TableId> inUse = executor.control(session).tablesInUse();
        for (TableId table : inUse) {
            if (executor.exists(session, table)) {
                return false;
            }
        }
        Optional<String> owner = inUse.isEmpty()
                ? Optional.empty()
                : warehouse.otherOwner(session, ControlTables.installationName(warehouse.dialect()));
        if (owner.isPresent()) {
            throw new UnavailableException(
                    warehouse.uri() + " belongs to another connector, with the role " + owner.get()
                            + ". This role cannot see its tables, and so cannot tell whether they have been dropped."
                            + " Choose another destination, or use that role.");
        }
        return true;
    }

    @Override
    public synchronized void install(String installation) {
        executor.run(session -> {
            TableFormat format = warehouse.format(session);
            String earlier = readState(session).map(ControlState::installation).orElse(installation);
            if (earlier.equals(installation)) {
                session.transact(unused -> executor.control(session).install(installation, format));
            } else if (isAbandoned(session)) {
                executor.upgrade(session);
                RuleTable rules = new RuleTable(session, warehouse);
                rules.write(earlier, rules.read().orElseThrow());
                for (TableMapping mapping :
                        executor.control(session).generations().mappings()) {
                    executor.drop(session, mapping.load(dialect));
                    executor.drop(session, mapping.journal(dialect));
                }
                session.transact(unused -> executor.control(session).startAfresh(earlier, installation, format));
            }
        });
    }

    @Override
    public void takeOver(String earlier, String installation) {
        executor.run(session -> executor.control(session).installation().takeOver(earlier, installation));
    }

    @Override
    public ReplicationSpec spec(Generation generation) {
        return executor.call(session -> executor.control(session)
                .generations()
                .requireMapping(generation)
                .spec());
    }

    @Override
    public void storeRules(String installation, String rules) {
        executor.write(session -> new RuleTable(session, warehouse).write(installation, rules));
    }
}
