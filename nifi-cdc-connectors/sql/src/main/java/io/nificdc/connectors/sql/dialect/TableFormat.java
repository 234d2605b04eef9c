package io.nificdc.connectors.sql.dialect;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.util.List;

/** The kind of table that users get. */
public interface TableFormat {
    /** For people, and for the control table. It must not change while the tables exist. */
    String name();

    /** What follows CREATE and ALTER. */
    default String keyword() {
        return "TABLE";
    }

    /** What follows the columns in a CREATE, with a space before it. */
    default String options() {
        return "";
    }

    default String create(String table, List<Column> columns) {
        return "CREATE " + keyword() + " IF NOT EXISTS " + table
                + Dialect.specs(columns, column -> declared(column.type())) + options();
    }

    /** Returns the start of a statement that alters a table, with a space after it. */
    default String alter(String table) {
        return "ALTER " + keyword() + " " + table + " ";
    }

    String declared(ColumnType type);

    /** The type as {@link Warehouse#columns} reports it. Two declared types may look alike there. */
    default String described(ColumnType type) {
        return declared(type);
    }

    /** The expression that turns a value of {@link Dialect#type} into the declared type. */
    default String convert(ColumnType type, String staged) {
        return staged;
    }

    /** The expression that gives the text of a JSON column. */
    default String jsonText(String column) {
        return "CAST(" + column + " AS VARCHAR)";
    }

    /** Whether ALTER COLUMN can give a column the other type, keeping every value. */
    default boolean widens(ColumnType type, ColumnType wider) {
        return type.widensTo(wider);
    }
}
