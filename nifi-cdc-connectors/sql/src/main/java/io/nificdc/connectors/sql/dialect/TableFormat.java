package io.nificdc.connectors.sql.dialect;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import java.util.List;

/** The kind of destination table that users get, such as a standard or an Iceberg table, and its column types. */
public interface TableFormat {
    /**
     * Returns the name that messages show and the control table stores. The name must not change while the tables
     * exist.
     */
    String name();

    /** Returns the keyword that follows CREATE and ALTER. */
    default String keyword() {
        return "TABLE";
    }

    /** Returns the options that follow the columns in a CREATE, with a space before them. */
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

    /**
     * Returns the type as the warehouse reports it for an existing column. Two declared types may be reported alike.
     */
    default String described(ColumnType type) {
        return declared(type);
    }

    /** Returns an expression that turns a value of {@link Dialect#type} into the declared type. */
    default String convert(ColumnType type, String staged) {
        return staged;
    }

    /** Returns an expression for the text of a JSON column. */
    default String jsonText(String column) {
        return "CAST(" + column + " AS VARCHAR)";
    }

    /** Returns whether ALTER COLUMN can give a column the wider type and keep every value. */
    default boolean widens(ColumnType type, ColumnType wider) {
        return type.widensTo(wider);
    }
}
