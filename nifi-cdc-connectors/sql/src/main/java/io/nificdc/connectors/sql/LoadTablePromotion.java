package io.nificdc.connectors.sql;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;

/** Makes a large first load the destination table by renaming it, where a copy would write every row again. */
record LoadTablePromotion(Session session, Warehouse warehouse, TableMapping mapping, MergeSql sql) {
    /** Fewer rows are copied sooner than their table is altered. */
    private static final int LEAST_ROWS = 100_000;

    /**
     * Gives the load table the destination table's shape, and returns whether it can be renamed. This commits before the
     * merge begins, and so shuts out a late repeat of a batch, whose rows the merge would not see.
     */
    boolean prepare(long rows) throws SQLException {
        if (!warehouse.dialect().has(Dialect.Trait.PROMOTES_LOADS)
                || rows < LEAST_ROWS
                || !mapping.schema().hasKey()) {
            return false;
        }
        try {
            return takesShape() && session.queryLong("SELECT count(*) FROM (" + sql.repeatedKeys(sql.load) + ")") == 0;
        } catch (SQLException e) {
            if (warehouse.classify(e) == Warehouse.Fault.TRANSIENT) {
                throw e;
            }
            // Inside the merge, the same trouble stops only this table.
            return false;
        }
    }

    private boolean takesShape() throws SQLException {
        List<String> columns = List.copyOf(
                warehouse.columns(session, mapping.load(warehouse.dialect())).keySet());
        if (columns.equals(mapping.schema().names())) {
            session.inTransaction(Session.Action.asWork(unused -> reshape()));
            return true;
        }
        return columns.equals(new TableSchema(mapping.targetColumns()).names());
    }

    private void reshape() throws SQLException {
        String alter = "ALTER TABLE " + sql.load;
        // A default that is no constant would be written to every row by an update.
        String now = "'" + session.queryText("SELECT CAST(" + sql.now + " AS VARCHAR)") + "'";
        for (Column column : TableMapping.METADATA) {
            String name = Quotes.name(column.name());
            session.execute(
                    alter + " ADD COLUMN " + name + " " + warehouse.dialect().type(column.type()) + " DEFAULT "
                            + (name.equals(MergeSql.DELETED) ? "'false'" : now));
            session.execute(alter + " ALTER COLUMN " + name + " DROP DEFAULT");
        }
        for (String key : MergeSql.quoted(mapping.schema().keyColumns())) {
            session.execute(alter + " ALTER COLUMN " + key + " DROP NOT NULL");
        }
    }

    /** In place of the empty table that the same transaction has created. */
    void rename() throws SQLException {
        session.execute("DROP TABLE " + sql.target);
        session.execute("ALTER TABLE " + sql.load + " RENAME TO "
                + Quotes.name(mapping.target().name()));
    }
}
