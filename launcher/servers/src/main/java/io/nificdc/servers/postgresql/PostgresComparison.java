package io.nificdc.servers.postgresql;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Compares tables with their copies. Each server prints its own values, so none of the connector's decoding takes part. */
final class PostgresComparison {
    private PostgresComparison() {}

    /** The SQL that prints a column on each side, and how to give equal values equal text. */
    private record Printed(String inSource, String inCopy, Function<String, Object> canonical) {}

    static List<Comparison> of(LocalPostgres postgres, Copy copy, List<TableId> tables)
            throws SQLException, IOException, InterruptedException {
        List<Comparison> comparisons = new ArrayList<>();
        try (Session source = postgres.admin();
                Session destination = copy.open()) {
            for (TableId table : tables) {
                String name = Quotes.name(table.schema()) + "." + Quotes.name(table.name());
                String from = " FROM "
                        + (source.queryText("SELECT relkind FROM pg_class WHERE oid = ?::regclass", name)
                                        .equals("p")
                                ? ""
                                : "ONLY ")
                        + name;
                List<Printed> columns = columns(source, from, copy);
                comparisons.add(Comparison.of(
                        table,
                        rows(source, columns, Printed::inSource, from),
                        rows(
                                destination,
                                columns,
                                Printed::inCopy,
                                " FROM " + copy.table(table) + " WHERE NOT _SNOWFLAKE_DELETED")));
            }
        }
        return comparisons;
    }

    /** A result has the base type of each domain. */
    private static List<Printed> columns(Session source, String from, Copy copy) throws SQLException {
        try (Statement statement = source.connection().createStatement()) {
            ResultSetMetaData result =
                    statement.executeQuery("SELECT *" + from + " LIMIT 0").getMetaData();
            List<Printed> columns = new ArrayList<>();
            for (int i = 1; i <= result.getColumnCount(); i++) {
                columns.add(printed(
                        copy,
                        Quotes.name(result.getColumnLabel(i)),
                        result.getColumnTypeName(i),
                        result.getPrecision(i)));
            }
            return columns;
        }
    }

    private static Printed printed(Copy copy, String column, String type, int precision) {
        String text = copy.asText(column);
        return switch (type) {
            case "bool" -> new Printed(column + "::text", text, value -> value);
            case "money" -> new Printed(column + "::numeric", text, BigDecimal::new);
            case "numeric" ->
                precision == 0 || precision > ColumnType.MAX_PRECISION
                        ? new Printed(column, text, value -> value)
                        : new Printed(column, text, value -> value.equals("NaN") ? value : new BigDecimal(value));
            case "float4", "float8" ->
                new Printed(
                        column + "::float8",
                        text,
                        value -> Double.valueOf(value.replace("inf", "Infinity").replace("nan", "NaN")));
            case "bytea" -> new Printed("upper(encode(" + column + ", 'hex'))", copy.asHex(column), value -> value);
            case "json", "jsonb" -> new Printed(column, copy.asJson(column), value -> value);
            case "date", "timestamp", "timestamptz" ->
                new Printed(
                        column,
                        text,
                        value -> value.replaceAll(" \\(?BC\\)?|\\+00", "") + (value.contains("BC") ? " BC" : ""));
            default -> new Printed(column, text, value -> value);
        };
    }

    private static List<String> rows(
            Session session, List<Printed> columns, Function<Printed, String> side, String from) throws SQLException {
        return session.query("SELECT " + columns.stream().map(side).collect(joining(", ")) + from, row -> {
            List<String> values = new ArrayList<>();
            for (Printed column : columns) {
                String value = row.getString(values.size() + 1);
                values.add(value == null ? "NULL" : "<" + column.canonical.apply(value) + ">");
            }
            return String.join(" ", values);
        });
    }
}
