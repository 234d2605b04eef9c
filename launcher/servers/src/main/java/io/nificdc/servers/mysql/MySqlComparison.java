package io.nificdc.servers.mysql;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Compares MySQL tables with their copies. Each server prints its own values, so none of the connector's decoding takes part. */
final class MySqlComparison {
    private MySqlComparison() {}

    /** The SQL that prints a column on each side, and how to give equal values equal text. */
    private record Printed(String inSource, String inCopy, Function<String, @Nullable Object> canonical) {}

    static List<Comparison> of(LocalMySql mysql, Copy copy, List<TableId> tables)
            throws SQLException, IOException, InterruptedException {
        try (Session source = mysql.admin();
                Session destination = copy.open()) {
            source.execute("SET time_zone = '+00:00'");
            List<Comparison> comparisons = new ArrayList<>();
            for (TableId table : tables) {
                comparisons.add(of(source, destination, copy, table));
            }
            return comparisons;
        }
    }

    private static Comparison of(Session source, Session destination, Copy copy, TableId table) throws SQLException {
        boolean mariaDb = source.queryText("SELECT VERSION()").contains("MariaDB");
        List<Printed> columns = source.query(
                "SELECT COLUMN_NAME, DATA_TYPE, NUMERIC_PRECISION FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION",
                row -> printed(copy, row.getString(1), row.getString(2), row.getInt(3), mariaDb),
                table.schema(),
                table.name());
        List<String> expected = source.query(
                "SELECT " + columns.stream().map(Printed::inSource).collect(joining(", ")) + " FROM " + quote(table),
                row -> print(row, columns));
        List<String> found = destination.query(
                "SELECT " + columns.stream().map(Printed::inCopy).collect(joining(", ")) + " FROM "
                        + copy.table(table)
                        + " WHERE NOT _SNOWFLAKE_DELETED",
                row -> print(row, columns));
        return Comparison.of(table, expected, found);
    }

    private static Printed printed(Copy destination, String name, String type, int precision, boolean mariaDb) {
        String source = quote(name);
        String text = "CONVERT(" + source + " USING utf8mb4)";
        String copy = destination.asText(Quotes.name(name));
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "decimal" ->
                new Printed(text, copy, BigDecimal::new);
            case "float", "double" -> new Printed("CAST(" + source + " AS DOUBLE)", copy, Double::valueOf);
            case "bit" ->
                new Printed(
                        "LOWER(LPAD(HEX(" + source + "), " + (precision + 7) / 8 * 2 + ", '0'))", copy, value -> value);
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
                new Printed("HEX(" + source + ")", destination.asHex(Quotes.name(name)), value -> value);
            case "json" -> new Printed(text, destination.asJson(Quotes.name(name)), value -> value);
            case "date" -> new Printed(text, copy, value -> ifValid(value, LocalDate::parse));
            case "time" -> new Printed(text, copy, value -> value.replaceFirst("\\.0*$|(\\.\\d*[1-9])0*$", "$1"));
            case "datetime", "timestamp" ->
                new Printed(
                        text, copy, value -> ifValid(value.replace(' ', 'T').replace("+00", ""), LocalDateTime::parse));
            case "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geomcollection",
                    "geometrycollection" ->
                new Printed(
                        "CONCAT(IF(ST_SRID(%1$s) = 0, '', CONCAT('SRID=', ST_SRID(%1$s), ';')), ST_AsText(%1$s%2$s))"
                                .formatted(source, mariaDb ? "" : ", 'axis-order=long-lat'"),
                        copy,
                        // MariaDB leaves out the parentheses around the points of a MULTIPOINT.
                        value -> mariaDb
                                ? value.replaceAll("\\(([^(),]+)\\)(?=[,)])", "$1")
                                        .replaceAll("(?<!MULTI)POINT\\(?([^(),]+)\\)?", "POINT $1")
                                : value);
            case "inet4", "inet6", "uuid" ->
                new Printed(
                        "HEX(CAST(" + source + " AS BINARY))", destination.asHex(Quotes.name(name)), value -> value);
            case "vector" ->
                new Printed("HEX(" + source + ")", destination.asJson(Quotes.name(name)), MySqlComparison::floats);
            default -> new Printed(text, copy, value -> value);
        };
    }

    /** Takes a VECTOR in hex, or as a JSON array. */
    private static List<Double> floats(String value) {
        if (value.startsWith("[")) {
            return Arrays.stream(StringUtils.split(value, "[], "))
                    .map(Double::valueOf)
                    .toList();
        }
        FloatBuffer stored = ByteBuffer.wrap(HexFormat.of().parseHex(value))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer();
        return IntStream.range(0, stored.limit())
                .mapToObj(i -> (double) stored.get(i))
                .toList();
    }

    /** Zero and impossible dates are NULL in the copy. */
    private static @Nullable Object ifValid(String value, Function<String, Object> parser) {
        try {
            return value.startsWith("0000-") ? null : parser.apply(value);
        } catch (DateTimeParseException impossible) {
            return null;
        }
    }

    private static String print(ResultSet row, List<Printed> columns) throws SQLException {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < columns.size(); i++) {
            String value = row.getString(i + 1);
            Object canonical = value == null ? null : columns.get(i).canonical.apply(value);
            text.append(canonical == null ? "NULL" : "<" + canonical + ">").append(' ');
        }
        return text.toString();
    }

    private static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private static String quote(TableId table) {
        return quote(table.schema()) + "." + quote(table.name());
    }
}
