package io.nificdc.connectors.mysql.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CharsetWithOptBinaryContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DataTypeContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldLengthContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldOptionsContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.PrecisionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TypeDatetimePrecisionContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a data type in DDL into the form that information_schema would show. */
final class DataTypes {
    static final long LONGEST = 0xFFFF_FFFFL;
    private static final int MAX_BITS_OF_FLOAT = 24;
    private static final List<String> SIZES = List.of("tiny", "", "medium", "long");

    record Type(String name, boolean unsigned, long size, int scale, String charset) {}

    private final DdlParser parser;
    private final DataTypeContext type;
    private final List<Long> numbers;
    private final String charset;

    private DataTypes(DdlParser parser, DataTypeContext type, String charset) {
        this.parser = parser;
        this.type = type;
        this.numbers = Stream.of(FieldLengthContext.class, PrecisionContext.class, TypeDatetimePrecisionContext.class)
                .flatMap(kind -> DdlParser.all(type, kind))
                .flatMap(list -> Pattern.compile("\\d+").matcher(list.getText()).results())
                .map(number -> Long.valueOf(number.group()))
                .toList();
        this.charset = charset;
    }

    static Type read(DdlParser parser, FieldDefinitionContext field, String tableCharset) {
        DataTypeContext type = field.dataType();
        String charset = DdlParser.charset(type)
                .or(() -> impliedCharset(type))
                .or(() -> Stream.concat(
                                Stream.ofNullable(field.collate()),
                                field.columnAttribute().stream()
                                        .flatMap(attribute -> Stream.ofNullable(attribute.collate())))
                        .findFirst()
                        .flatMap(DdlParser::charset))
                .orElse(tableCharset);
        return new DataTypes(parser, type, charset).read();
    }

    private static Optional<String> impliedCharset(DataTypeContext type) {
        CharsetWithOptBinaryContext word = type.charsetWithOptBinary();
        if (word == null) {
            return Optional.of("utf8mb3").filter(national -> type.getText().matches("(?i)(NATIONAL|NCHAR|NVARCHAR).*"));
        }
        return Optional.ofNullable(
                word.ascii() != null
                        ? "latin1"
                        : word.unicode() != null
                                ? "ucs2"
                                : word.BYTE_SYMBOL() != null ? DeclaredColumn.NO_CHARSET : null);
    }

    private Type read() {
        int word = type.getStart().getType();
        return switch (word) {
            case MySqlLexer.BOOL_SYMBOL, MySqlLexer.BOOLEAN_SYMBOL -> number("tinyint", 0, 0);
            case MySqlLexer.SERIAL_SYMBOL -> new Type("bigint", true, 0, 0, DeclaredColumn.NO_CHARSET);
            case MySqlLexer.DECIMAL_SYMBOL, MySqlLexer.NUMERIC_SYMBOL, MySqlLexer.FIXED_SYMBOL ->
                number("decimal", stated(0, 0) == 0 ? 10 : stated(0, 0), stated(1, 0));
            case MySqlLexer.FLOAT_SYMBOL ->
                approximate(numbers.size() == 1 && stated(0, 0) > MAX_BITS_OF_FLOAT ? "double" : "float");
            case MySqlLexer.REAL_SYMBOL ->
                approximate(parser.query().has(LoggedStatement.Mode.REAL_AS_FLOAT) ? "float" : "double");
            case MySqlLexer.DOUBLE_SYMBOL -> approximate("double");
            case MySqlLexer.BIT_SYMBOL -> number("bit", stated(0, 1), 0);
            case MySqlLexer.YEAR_SYMBOL -> new Type("year", false, 0, 0, DeclaredColumn.NO_CHARSET);
            case MySqlLexer.TIME_SYMBOL, MySqlLexer.DATETIME_SYMBOL, MySqlLexer.TIMESTAMP_SYMBOL ->
                number(spelling(word), 0, stated(0, 0));
            case MySqlLexer.CHAR_SYMBOL,
                    MySqlLexer.NCHAR_SYMBOL,
                    MySqlLexer.NATIONAL_SYMBOL,
                    MySqlLexer.VARCHAR_SYMBOL,
                    MySqlLexer.NVARCHAR_SYMBOL -> {
                String varying =
                        type.VARYING_SYMBOL() != null || type.VARCHAR_SYMBOL() != null || type.NVARCHAR_SYMBOL() != null
                                ? "var"
                                : "";
                yield new Type(
                        varying + (charset.equals(DeclaredColumn.NO_CHARSET) ? "binary" : "char"),
                        false,
                        stated(0, 1),
                        0,
                        charset);
            }
            case MySqlLexer.BINARY_SYMBOL, MySqlLexer.VARBINARY_SYMBOL -> number(spelling(word), stated(0, 1), 0);
            case MySqlLexer.TINYTEXT_SYMBOL,
                    MySqlLexer.TEXT_SYMBOL,
                    MySqlLexer.MEDIUMTEXT_SYMBOL,
                    MySqlLexer.LONGTEXT_SYMBOL -> textOrBlob(spelling(word).replace("text", ""), charset);
            case MySqlLexer.TINYBLOB_SYMBOL,
                    MySqlLexer.BLOB_SYMBOL,
                    MySqlLexer.MEDIUMBLOB_SYMBOL,
                    MySqlLexer.LONGBLOB_SYMBOL ->
                textOrBlob(spelling(word).replace("blob", ""), DeclaredColumn.NO_CHARSET);
            case MySqlLexer.LONG_SYMBOL ->
                textOrBlob("medium", type.VARBINARY_SYMBOL() == null ? charset : DeclaredColumn.NO_CHARSET);
            case MySqlLexer.ENUM_SYMBOL, MySqlLexer.SET_SYMBOL -> new Type(spelling(word), false, 0, 0, charset);
            case MySqlLexer.JSON_SYMBOL ->
                parser.server().mariaDb() ? textOrBlob("long", "utf8mb4") : number("json", 0, 0);
            case MySqlLexer.GEOMETRYCOLLECTION_SYMBOL ->
                number(parser.server().mariaDb() ? "geometrycollection" : "geomcollection", 0, 0);
            case MySqlLexer.VECTOR_SYMBOL -> {
                if (parser.server().mariaDb()) {
                    throw new IllegalArgumentException("MariaDB pads the values of a VECTOR that is added or altered");
                }
                yield number("vector", Float.BYTES * stated(0, 2048), 0);
            }
            default -> number(spelling(word), 0, 0);
        };
    }

    /** Returns a type's canonical name. The grammar gives all synonyms one symbol. */
    private static String spelling(int word) {
        return MySqlLexer.VOCABULARY
                .getSymbolicName(word)
                .replace("_SYMBOL", "")
                .toLowerCase(Locale.ROOT);
    }

    private long stated(int index, long otherwise) {
        return index < numbers.size() ? numbers.get(index) : otherwise;
    }

    private Type number(String name, long size, long scale) {
        FieldOptionsContext options = type.fieldOptions();
        boolean unsigned = options != null
                && !(options.UNSIGNED_SYMBOL().isEmpty()
                        && options.ZEROFILL_SYMBOL().isEmpty());
        return new Type(name, unsigned, size, (int) scale, DeclaredColumn.NO_CHARSET);
    }

    private Type approximate(String name) {
        return numbers.size() == 2 ? number(name, stated(0, 0), stated(1, 0)) : number(name, 0, -1);
    }

    /**
     * The server picks the size of a TEXT(n). It is recorded as the largest, and {@link ColumnClause} does not rely on
     * it.
     */
    private Type textOrBlob(String prefix, String textCharset) {
        long size = numbers.isEmpty() ? LONGEST >> (8 * (SIZES.size() - 1 - SIZES.indexOf(prefix))) : LONGEST;
        return new Type(
                prefix + (textCharset.equals(DeclaredColumn.NO_CHARSET) ? "blob" : "text"),
                false,
                size,
                0,
                textCharset);
    }
}
