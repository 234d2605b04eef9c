package io.nificdc.standin;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A column's type under Snowflake's rules.
 *
 * @param size the length, or the precision
 * @param iceberg Iceberg's name for the type, or empty in a standard table
 */
record DataType(Family family, int size, int scale, String iceberg) {
    static final int MAX_TEXT_LENGTH = 134_217_728;
    static final int MAX_BINARY_LENGTH = 67_108_864;
    private static final int MAX_PRECISION = 38;

    enum Family {
        NUMBER,
        FLOAT,
        BOOLEAN,
        VARCHAR,
        BINARY,
        VARIANT,
        DATE,
        TIME,
        TIMESTAMP_NTZ,
        TIMESTAMP_TZ,
        TIMESTAMP_LTZ
    }

    private static final Map<String, Family> SYNONYMS =
            Map.of("DECIMAL", Family.NUMBER, "INT", Family.NUMBER, "DOUBLE", Family.FLOAT, "STRING", Family.VARCHAR);

    static Optional<Family> family(String word) {
        return Optional.ofNullable(SYNONYMS.getOrDefault(word, EnumUtils.getEnum(Family.class, word)));
    }

    /** An Iceberg version of 0 means a standard table. */
    static DataType parse(SqlTokens sql, int icebergVersion) {
        String word = sql.take(SqlTokens.Kind.WORD);
        List<Integer> sizes = List.of();
        if (sql.accept("(")) {
            sizes = sql.separated(",", sql::number);
            sql.expect(")");
        }
        return icebergVersion == 0 ? standard(word, sizes) : iceberg(word, sizes, icebergVersion);
    }

    private static DataType standard(String word, List<Integer> sizes) {
        Family family = family(word).orElseThrow(() -> SnowflakeError.invalid("Unsupported data type '" + word + "'."));
        int maxSize = switch (family) {
            case NUMBER -> MAX_PRECISION;
            case VARCHAR -> MAX_TEXT_LENGTH;
            case BINARY -> MAX_BINARY_LENGTH;
            case TIME, TIMESTAMP_NTZ, TIMESTAMP_TZ, TIMESTAMP_LTZ -> 9;
            case FLOAT, BOOLEAN, VARIANT, DATE -> 0;
        };
        int size = !sizes.isEmpty() ? sizes.getFirst() : maxSize > MAX_PRECISION ? maxSize / 8 : maxSize;
        int scale = sizes.size() > 1 ? sizes.get(1) : 0;
        if (size > maxSize || scale > Math.min(size, MAX_PRECISION - 1)) {
            throw SnowflakeError.invalid("Invalid length, precision or scale for " + word);
        }
        return new DataType(family, size, scale, "");
    }

    private static DataType iceberg(String word, List<Integer> sizes, int version) {
        if (sizes.isEmpty() && (word.equals("INT") || word.equals("LONG"))) {
            return new DataType(Family.NUMBER, word.equals("INT") ? 10 : 19, 0, word.toLowerCase(Locale.ROOT));
        }
        DataType type = standard(word, sizes);
        boolean micros = sizes.isEmpty() || type.size == 6;
        String name = switch (type.family) {
            case NUMBER -> sizes.isEmpty() ? "" : "decimal(" + type.size + "," + type.scale + ")";
            case FLOAT, BOOLEAN, DATE -> word.toLowerCase(Locale.ROOT);
            case VARCHAR -> sizes.isEmpty() || type.size == MAX_TEXT_LENGTH ? "string" : "";
            case BINARY -> sizes.isEmpty() ? "binary" : "fixed(" + type.size + ")";
            case VARIANT -> version >= 3 ? "variant" : "";
            case TIME -> micros ? "time" : "";
            case TIMESTAMP_NTZ -> micros ? "timestamp" : "";
            case TIMESTAMP_LTZ -> micros ? "timestamptz" : "";
            case TIMESTAMP_TZ -> "";
        };
        if (name.isEmpty()) {
            throw SnowflakeError.invalid("Unsupported data type '" + type + "' for iceberg tables.");
        }
        int size = switch (name) {
            case "string" -> MAX_TEXT_LENGTH;
            case "binary" -> MAX_BINARY_LENGTH;
            case "time", "timestamp", "timestamptz" -> 6;
            default -> type.size;
        };
        return new DataType(type.family, size, type.scale, name);
    }

    /** Returns whether ALTER COLUMN allows the change. DuckDB checks whether the values fit a lower precision. */
    boolean canBecome(DataType other) {
        if (family != other.family || scale != other.scale) {
            return false;
        }
        if (iceberg.isEmpty()) {
            return family == Family.NUMBER || (family == Family.VARCHAR && other.size >= size) || equals(other);
        }
        return equals(other)
                || (iceberg.equals("int") && other.iceberg.equals("long"))
                || (iceberg.equals("float") && other.iceberg.equals("double"))
                || (iceberg.startsWith("decimal") && other.iceberg.startsWith("decimal") && other.size > size);
    }

    /** A VARIANT is stored as a struct, so that plain text cannot be mistaken for one. */
    String inDuckDb() {
        return switch (family) {
            case NUMBER ->
                iceberg.equals("int")
                        ? "INTEGER"
                        : iceberg.equals("long") ? "BIGINT" : "DECIMAL(" + size + "," + scale + ")";
            case FLOAT -> iceberg.equals("float") ? "REAL" : "DOUBLE";
            case BINARY -> "BLOB";
            case VARIANT -> "STRUCT(j VARCHAR)";
            case TIMESTAMP_NTZ -> "TIMESTAMP";
            case TIMESTAMP_TZ, TIMESTAMP_LTZ -> "TIMESTAMPTZ";
            case BOOLEAN, VARCHAR, DATE, TIME -> family.name();
        };
    }

    /** Returns whether a loader may send this text as a value of the type. Binary values are in Base64. */
    boolean accepts(String text) {
        try {
            return switch (family) {
                case NUMBER ->
                    new BigDecimal(text).setScale(scale, RoundingMode.HALF_UP).precision() <= size;
                case FLOAT -> NumberUtils.isCreatable(text) || text.matches("(?i)nan|-?inf");
                case BOOLEAN -> text.equals("true") || text.equals("false");
                case VARCHAR -> text.length() <= size;
                case BINARY -> Base64.getDecoder().decode(text).length <= size;
                case VARIANT -> true;
                case DATE -> LocalDate.parse(text).getYear() <= 9999;
                case TIME -> LocalTime.parse(text).toNanoOfDay() >= 0;
                case TIMESTAMP_NTZ -> LocalDateTime.parse(text).getYear() > 0;
                case TIMESTAMP_TZ, TIMESTAMP_LTZ -> OffsetDateTime.parse(text).getYear() > 0;
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return family + (family == Family.NUMBER ? "(" + size + "," + scale + ")" : size > 0 ? "(" + size + ")" : "");
    }
}
