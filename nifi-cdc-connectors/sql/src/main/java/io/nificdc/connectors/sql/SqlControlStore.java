package io.nificdc.connectors.sql;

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
final class SqlControlStore implements ControlStore {
    private final Warehouse warehouse;
    private final SqlExecutor sql;
    private final NameMapping naming;
    private final Dialect dialect;

    SqlControlStore(Warehouse warehouse, SqlExecutor sql, NameMapping naming) {
        this.warehouse = warehouse;
        this.sql = sql;
        this.naming = naming;
        this.dialect = warehouse.dialect();
    }

    @Override
    public Optional<ControlState> read() {
        return sql.call(this::catalog);
    }

    private Optional<ControlState> catalog(Session session) throws SQLException {
        return sql.exists(session, ControlTables.INSTALLATION)
                ? sql.control(session).catalog(naming, warehouse.format(session))
                : Optional.empty();
    }

    @Override
    public boolean hasVanished() {
        return warehouse.hasVanished();
    }

    @Override
    public boolean isAbandoned() {
        return sql.call(this::isAbandoned);
    }

    private boolean isAbandoned(Session session) throws SQLException {
        List<TableId> vital = sql.control(session).vitalTables();
        for (TableId table : vital) {
            if (sql.exists(session, table)) {
                return false;
            }
        }
        Optional<String> owner =
                vital.isEmpty() ? Optional.empty() : warehouse.otherOwner(session, ControlTables.INSTALLATION);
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
        sql.run(session -> {
            TableFormat format = warehouse.format(session);
            String earlier = catalog(session).map(ControlState::installation).orElse(installation);
            if (earlier.equals(installation)) {
                session.transact(unused -> sql.control(session).install(installation, format));
            } else if (isAbandoned(session)) {
                new FormatUpgrade(session, warehouse).runIfDue();
                RuleTable rules = new RuleTable(session, warehouse);
                rules.write(earlier, rules.read().orElseThrow());
                for (TableMapping mapping : sql.control(session).mappings()) {
                    sql.drop(session, mapping.load(dialect));
                    sql.drop(session, mapping.journal(dialect));
                }
                session.transact(unused -> sql.control(session).startAfresh(earlier, installation, format));
            }
        });
    }

    @Override
    public void takeOver(String earlier, String installation) {
        sql.run(session -> sql.control(session).takeOver(earlier, installation));
    }

    @Override
    public ReplicationSpec spec(Generation generation) {
        return sql.call(
                session -> sql.control(session).requireMapping(generation).spec());
    }

    @Override
    public void storeRules(String installation, String rules) {
        sql.upgrade();
        sql.run(session -> new RuleTable(session, warehouse).write(installation, rules));
    }
}
