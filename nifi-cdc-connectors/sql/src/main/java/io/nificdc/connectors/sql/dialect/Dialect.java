package io.nificdc.connectors.sql.dialect;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Quotes;
import java.util.List;
import java.util.function.Function;

/** Where the SQL of destinations differs. */
public interface Dialect {
    /** The full, quoted name of a table. */
    default String table(TableId table) {
        return schema(table.schema()) + "." + Quotes.name(table.name());
    }

    /** The full, quoted name of a schema. */
    String schema(String schema);

    /** Returns the name of a journal or load table, given the name that it would have in its table's own schema. */
    default TableId stagingName(TableId besideTable) {
        return besideTable;
    }

    /** A type in the connector's own tables: journals, load tables and control tables. */
    String type(ColumnType type);


    /** A query whose column "name" has the tables of a schema that match a LIKE pattern, in any letter case. */
    String listTables(String schema, String like);

    /** The present time in UTC, without a zone. */
    String now();

    /** Gives one result for all names that the destination takes to be the same. */
    String fold(String name);

    /** In characters. */
    int longestName();

    /** A top-level member of the object in a JSON or text column, to be cast. */
    String member(String column, ColumnType type, String name);

    /** The bytes that a parameter holds in hex. */
    String hexParameter();

    /** A parameter that holds a value as {@link ReplicationSpec.Inheritance} has it, in its {@link #type}. */
    default String parameter(ColumnType type) {
        return type.equals(ColumnType.BINARY) ? hexParameter() : "CAST(? AS " + type(type) + ")";
    }

    /** Returns a statement that creates or replaces a view, up to its AS. Users keep their access to the view. */
    default String replaceView(TableId view) {
        return "CREATE OR REPLACE VIEW " + table(view);
    }

    default String createSchema(String schema) {
        return "CREATE SCHEMA IF NOT EXISTS " + schema(schema);
    }

    /** A table's name in a view of its own schema, which others query under their own name for the database. */
    static String inView(TableId table) {
        return Quotes.name(table.schema()) + "." + Quotes.name(table.name());
    }

    /** A loader that fails to match its values to the columns is found out by the offset, or else by the key. */
    default String createOwnTable(TableId table, TableSchema schema) {
        List<Column> required = schema.column(TableSchema.OFFSET).map(List::of).orElse(schema.keyColumns());
        return "CREATE TABLE IF NOT EXISTS " + table(table)
                + specs(
                        schema.columns(),
                        column -> type(column.type()) + (required.contains(column) ? " NOT NULL" : ""));
    }

    static String specs(List<Column> columns, Function<Column, String> type) {
        return columns.stream()
                .map(column -> Quotes.name(column.name()) + " " + type.apply(column))
                .collect(joining(", ", " (", ")"));
    }
}
