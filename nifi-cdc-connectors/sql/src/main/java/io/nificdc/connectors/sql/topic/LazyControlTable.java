package io.nificdc.connectors.sql.topic;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;

/**
 * A control table that is created only when it gets its first row, so that most roles need no right to the control
 * schema.
 *
 * @param content what the table stores, for messages
 * @param columns with %1$s for the type of text, %2$s for that of a small number and %3$s for that of an offset
 */
record LazyControlTable(Warehouse warehouse, TableId name, String content, String columns) {
    /** This check needs no running virtual warehouse. */
    boolean exists(Session session) throws SQLException {
        return !warehouse.columns(session, name).isEmpty();
    }

    /** Even with IF NOT EXISTS, creating a schema needs a right that the user of an existing schema may lack. */
    void install(Session session) throws SQLException {
        if (exists(session)) {
            return;
        }
        Dialect dialect = warehouse.dialect();
        String create = "CREATE TABLE IF NOT EXISTS " + dialect.table(name) + " ("
                + columns.formatted(
                        dialect.type(ColumnType.TEXT), dialect.type(ColumnType.INT), dialect.type(ColumnType.LONG))
                + ")";
        try {
            session.execute(create);
        } catch (SQLException noSchema) {
            createSchema(session);
            session.execute(create);
        }
    }

    private void createSchema(Session session) {
        try {
            session.execute(warehouse.dialect().createSchema(name.schema()));
        } catch (SQLException e) {
            throw new UnavailableException(
                    content + " must be remembered in " + name + ". Let the role create schemas, or create "
                            + name.schema() + " and grant it USAGE and CREATE TABLE there. "
                            + warehouse.unavailable(e).getMessage(),
                    e);
        }
    }
}
