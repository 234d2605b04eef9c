package io.nificdc.connectors.mysql;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Random types and values. Many do not suit each other: the server then converts them in its own way, or refuses. */
final class RandomSql {
    private static final List<String> CHARSETS = List.of(
            "",
            "",
            " CHARACTER SET latin1",
            " CHARACTER SET utf8mb3",
            " COLLATE utf8mb4_bin",
            " CHARACTER SET gbk",
            " CHARACTER SET utf16");
    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "A",
            "b ",
            "  ",
            "a,b",
            "1",
            "-2.5",
            "größe",
            "数据",
            "🦆",
            "it''s",
            "back\\\\slash",
            "line\\nbreak",
            "NULL");

    private final Random random;
    private final boolean mariaDb;

    RandomSql(Random random, boolean mariaDb) {
        this.random = random;
        this.mariaDb = mariaDb;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String oneOf(String... choices) {
        return oneOf(List.of(choices));
    }

    String anyType() {
        return typeLike(oneOf(
                "int",
                "int",
                "decimal",
                "double",
                "varchar",
                "varchar",
                "text",
                "blob",
                "bit",
                "enum",
                "set",
                "date",
                "time",
                "datetime",
                "timestamp",
                "year",
                "json",
                "geometry"));
    }

    /** A type of the same family. */
    String typeLike(String type) {
        return switch (family(type)) {
            case "int" ->
                oneOf("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER(4)", "BIGINT", "BIGINT")
                        + oneOf("", "", " UNSIGNED", " ZEROFILL");
            case "decimal" -> {
                int scale = oneOf(List.of(0, 2, 2, 4, 30));
                yield oneOf("DECIMAL", "NUMERIC") + "(" + (scale + oneOf(List.of(1, 6, 12, 20, 35))) + ", " + scale
                        + ")" + oneOf("", "", " UNSIGNED");
            }
            case "double" -> oneOf("FLOAT", "DOUBLE", "REAL", "FLOAT(30)", "FLOAT(9, 2)", "DOUBLE(12, 3)");
            case "text" ->
                oneOf(
                                "CHAR",
                                "CHAR(3)",
                                "CHAR(70)",
                                "VARCHAR(2)",
                                "VARCHAR(20)",
                                "VARCHAR(300)",
                                "TINYTEXT",
                                "TEXT",
                                "TEXT(100)",
                                "LONGTEXT")
                        + oneOf(CHARSETS);
            case "blob" ->
                oneOf(
                        "BINARY(2)",
                        "BINARY(6)",
                        "VARBINARY(3)",
                        "VARBINARY(300)",
                        "TINYBLOB",
                        "BLOB",
                        "LONGBLOB",
                        "CHAR(4) CHARACTER SET binary");
            case "bit" -> "BIT(" + oneOf("1", "7", "8", "9", "33", "64") + ")";
            case "enum", "set" ->
                type
                        + oneOf(
                                "('a', 'b')",
                                "('a', 'b', 'c')",
                                "('b', 'a', 'c')",
                                "('1', 'a', 'b', 'c')",
                                "('a', 'b', 'c', 'größe', 'it''s')",
                                "('A', 'b')")
                        + oneOf("", "", " CHARACTER SET latin1");
            case "time", "datetime", "timestamp" -> type + oneOf("", "(1)", "(3)", "(6)");
            case "geometry" -> oneOf("GEOMETRY", "POINT");
            default -> type;
        };
    }

    /** A type with its attributes. */
    String definition(String type) {
        String family = family(type.toLowerCase(Locale.ROOT).replaceFirst("\\W.*", ""));
        if (family.equals("geometry")) {
            return type;
        }
        String constant = value(family);
        return type
                + oneOf("", "", " NULL", " NOT NULL")
                + oneOf("", "", " DEFAULT " + constant, " DEFAULT " + constant, " DEFAULT (" + constant + ")")
                + oneOf("", "", "", " COMMENT " + text());
    }

    String value(String type) {
        return random.nextInt(12) == 0
                ? "NULL"
                : switch (family(type)) {
                    case "int" ->
                        oneOf(
                                Long.toString(random.nextLong() >> random.nextInt(64)),
                                "" + random.nextInt(100),
                                "'7'",
                                "0",
                                "2.5",
                                "300",
                                "-1",
                                "18446744073709551615");
                    case "decimal" ->
                        oneOf(
                                BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(8))
                                        .toPlainString(),
                                "0.5",
                                "'1.005'",
                                "-0.004",
                                "3");
                    case "double" ->
                        oneOf(
                                Double.toString(random.nextGaussian() * Math.pow(10, random.nextInt(-9, 30))),
                                "0.1",
                                "2",
                                "'1.25'",
                                "1234567.891");
                    case "text" -> oneOf(text(), text(), text(), "12.50", "REPEAT('xy ', 90)");
                    case "blob" -> oneOf(text(), "x'00'", "x'FF2000'", "0x41");
                    case "bit" -> oneOf("0", "1", "b'1000001'", "x'01FF'", "18446744073709551615");
                    case "enum", "set" ->
                        oneOf("'a'", "'b'", "'c'", "'A'", "'c,a'", "''", "'1'", "2", "'größe'", "'it''s'");
                    case "date", "datetime", "timestamp" ->
                        "'"
                                + oneOf(
                                        "2024-02-29",
                                        "2024-02-29",
                                        "1999-12-31",
                                        "1582-10-10",
                                        "0000-00-00",
                                        "2038-01-01",
                                        "24-1-2")
                                + oneOf("", " 00:00:00", " 23:59:59.5", " 01:02:03.000456") + "'";
                    case "time" ->
                        oneOf(
                                "'01:02:03'",
                                "'23:59:59.96'",
                                "'00:00:00.000001'",
                                "'-01:00:00'",
                                "'100:00:00'",
                                "'12:30'",
                                "1234");
                    case "year" -> oneOf("2024", "1901", "0", "'0'", "69", "'2155'");
                    case "json" ->
                        oneOf(
                                "'null'",
                                "'{}'",
                                "JSON_ARRAY()",
                                "'{\"a\": [1, 2.5, \"long enough\"], \"b\": {\"c\": 1e30}}'",
                                "JSON_OBJECT('a', " + text() + ", 'b', " + value("decimal") + ")");
                    default -> "POINT(" + random.nextInt(-90, 90) + ".5, " + random.nextInt(90) + ")";
                };
    }

    /** A new value that may build on the old one. */
    String update(String column, String type) {
        return !type.equals("json") || mariaDb
                ? value(type)
                : oneOf(
                        "JSON_SET(" + column + ", " + oneOf("'$.a'", "'$.a[2]'", "'$.b.c'", "'$[0]'", "'$.new'") + ", "
                                + value(oneOf("int", "text", "double")) + ")",
                        "JSON_REMOVE(" + column + ", " + oneOf("'$.b'", "'$.a[0]'") + ")",
                        value(type));
    }

    private String text() {
        return "'" + oneOf(TEXTS) + "'";
    }

    private static String family(String type) {
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "integer", "bigint" -> "int";
            case "numeric" -> "decimal";
            case "float", "real" -> "double";
            case "char", "varchar", "tinytext", "mediumtext", "longtext" -> "text";
            case "binary", "varbinary", "tinyblob", "mediumblob", "longblob" -> "blob";
            case "point" -> "geometry";
            default -> type;
        };
    }
}
