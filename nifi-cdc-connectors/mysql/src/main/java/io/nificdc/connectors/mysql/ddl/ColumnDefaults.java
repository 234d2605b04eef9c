package io.nificdc.connectors.mysql.ddl;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.ColumnAttributeContext;
import io.nificdc.api.model.ReplicationSpec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Computes the value that existing rows get in a new column, in the form of {@link ReplicationSpec.Inheritance}.
 * Wherever the server might round or convert in its own way, this class throws {@link IllegalArgumentException}
 * instead of guessing. It also throws for a value out of range, because in parentheses the server truncates such a
 * value instead of refusing it.
 */
final class ColumnDefaults {
    /** For each character set, the characters that it is sure to store unchanged. */
    private static final Map<String, String> REPERTOIRES =
            Map.of("utf8mb4", "(?s).*", "utf8mb3", "[\\x00-\\x{FFFF}]*", "latin1", "[\\x00-\\x7F\\xA0-\\xFF]*");

    private static final Pattern ZERO_DATE = Pattern.compile("0|0000-00-00( 00:00:00(\\.0*)?)?");
    private static final DateTimeFormatter WITH_SECONDS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    private final ColumnClause clause;
    private final DeclaredColumn column;
    private final ServerLookup server;

    ColumnDefaults(ColumnClause clause, DeclaredColumn column, ServerLookup server) {
        this.clause = clause;
        this.column = column;
        this.server = server;
    }

    /** Returns the value, or empty for NULL. */
    Optional<String> value() {
        if (clause.isGenerated() || column.autoIncrement()) {
            throw new IllegalArgumentException("is new, and the server has computed its values");
        }
        ColumnAttributeContext stated = clause.defaultClause().orElse(null);
        if (stated == null) {
            return column.nullable() ? Optional.empty() : implicit();
        }
        Literal literal = Literal.of(
                        clause.parser(), requireNonNullElse(stated.nowOrSignedLiteral(), stated.exprWithParentheses()))
                .orElseThrow(() -> new IllegalArgumentException("is new, and its default is not a constant"));
        if (literal instanceof Literal.Null && column.nullable()) {
            return Optional.empty();
        }
        // MySQL ignores the default of a TEXT or BLOB unless it is in parentheses.
        require(!column.isTextOrBlob()
                || stated.exprWithParentheses() != null
                || clause.parser().server().mariaDb());
        try {
            return convert(literal);
        } catch (DateTimeException | ArithmeticException | NumberFormatException e) {
            throw unclear();
        }
    }

    private Optional<String> implicit() {
        return switch (column.family()) {
            case INTEGER, YEAR, DECIMAL, FLOAT, BIT -> convert(new Literal.Decimal(BigDecimal.ZERO, true));
            case TEXT, BINARY, SET -> convert(new Literal.Text(""));
            case ENUM -> convert(new Literal.Text(clause.labels().getFirst()));
            case TIME -> Optional.of("00:00:00");
            case DATE, DATETIME, GEOMETRY -> Optional.empty();
            case TIMESTAMP -> {
                require(clause.parser().query().explicitTimestamps());
                yield Optional.empty();
            }
            case JSON -> Optional.of("null");
            case VECTOR, UNKNOWN -> throw unclear();
        };
    }

    private Optional<String> convert(Literal literal) {
        return switch (column.family()) {
            case INTEGER -> Optional.of(integer(exactNumber(literal).toBigIntegerExact()));
            case YEAR -> Optional.of(year(literal));
            case DECIMAL -> Optional.of(withinDigits(exactNumber(literal)).toPlainString());
            case FLOAT -> Optional.of(approximate(number(literal)));
            case BIT -> Optional.of(bits(literal));
            case TEXT -> Optional.of(characters(text(literal)));
            case ENUM, SET -> Optional.of(labels(literal));
            case BINARY -> Optional.of(bytes(literal));
            case DATE, DATETIME, TIMESTAMP ->
                Optional.of(text(literal))
                        .filter(ZERO_DATE.asMatchPredicate().negate())
                        .map(this::date);
            case TIME -> Optional.of(time(text(literal)).format(DateTimeFormatter.ISO_LOCAL_TIME));
            case JSON -> Optional.of(JsonDefault.print(text(literal)).orElseThrow(ColumnDefaults::unclear));
            case GEOMETRY, VECTOR, UNKNOWN -> throw unclear();
        };
    }

    private String integer(BigInteger number) {
        int bits = switch (column.type()) {
            case "tinyint" -> 8;
            case "smallint" -> 16;
            case "mediumint" -> 24;
            case "int" -> 32;
            default -> 64;
        };
        require(column.unsigned() ? number.signum() >= 0 && number.bitLength() <= bits : number.bitLength() < bits);
        return number.toString();
    }

    private BigDecimal withinDigits(BigDecimal number) {
        BigDecimal rounded = number.setScale(column.scale(), RoundingMode.HALF_UP);
        require(rounded.precision() <= column.size() && (number.signum() >= 0 || !column.unsigned()));
        return rounded;
    }

    private static BigDecimal number(Literal literal) {
        return literal instanceof Literal.Decimal number ? number.value() : new BigDecimal(text(literal));
    }

    private static BigDecimal exactNumber(Literal literal) {
        if (literal instanceof Literal.Bits bits
                && bits.value().length == 1
                && bits.value()[0] >= 0
                && bits.value()[0] <= 1) {
            // Some frameworks write a boolean this way. Longer bit literals are a number to one server and text to
            // another.
            return BigDecimal.valueOf(bits.value()[0]);
        }
        require(text(literal).matches("[-+.0-9]+"));
        return number(literal);
    }

    private static String text(Literal literal) {
        return switch (literal) {
            case Literal.Text text -> text.value();
            case Literal.Decimal number when number.exact() -> number.value().toPlainString();
            default -> throw unclear();
        };
    }

    /** Refuses years of one or two digits, which the server maps to other years. */
    private static String year(Literal literal) {
        require(text(literal).matches("19(?!00)\\d\\d|20\\d\\d|21[0-4]\\d|215[0-5]")
                || (literal instanceof Literal.Decimal && text(literal).equals("0")));
        return text(literal);
    }

    private String approximate(BigDecimal number) {
        double value = number.doubleValue();
        require(Math.abs(value) <= (column.type().equals("float") ? Float.MAX_VALUE : Double.MAX_VALUE)
                && (value >= 0 || !column.unsigned()));
        if (column.scale() >= 0) {
            withinDigits(number);
            // This repeats the server's own rounding, whose result may differ slightly from the nearest double.
            double power = BigDecimal.TEN.pow(column.scale()).doubleValue();
            value = Math.floor(value) + Math.rint((value - Math.floor(value)) * power) / power;
        }
        return Double.toString(column.type().equals("float") ? (double) (float) value : value);
    }

    private String bits(Literal literal) {
        require(!(literal instanceof Literal.Text));
        BigInteger value = literal instanceof Literal.Bits bits
                ? new BigInteger(1, bits.value())
                : exactNumber(literal).toBigIntegerExact();
        require(value.signum() >= 0 && value.bitLength() <= column.size());
        return StringUtils.leftPad(value.toString(16), (int) (column.size() + 7) / 8 * 2, '0');
    }

    private String characters(String text) {
        require(text.matches(REPERTOIRES.getOrDefault(column.charset(), "[ -?A-Z_a-z]*")));
        require(column.family() != DeclaredColumn.Family.TEXT
                || (text.length() <= column.size() && (!column.isTextOrBlob() || isAscii(text))));
        return column.type().equals("char") ? StringUtils.stripEnd(text, " ") : text;
    }

    private String labels(Literal literal) {
        require(literal instanceof Literal.Text);
        String text = text(literal);
        List<String> chosen =
                column.family() == DeclaredColumn.Family.ENUM ? List.of(text) : List.of(StringUtils.split(text, ','));
        // The server stores an earlier label instead if the collation cannot tell the two apart.
        require(clause.labels().containsAll(chosen)
                && (clause.parser().query().has(LoggedStatement.Mode.STRICT)
                        || clause.labels().stream()
                                        .map(label -> label.toLowerCase(Locale.ROOT))
                                        .distinct()
                                        .count()
                                == clause.labels().size()));
        require(clause.labels().stream().allMatch(ColumnDefaults::isAscii)
                || column.charset().equals("utf8mb4"));
        return characters(clause.labels().stream().filter(chosen::contains).collect(joining(",")));
    }

    private String bytes(Literal literal) {
        require(literal instanceof Literal.Bits || isAscii(text(literal)));
        byte[] bytes = literal instanceof Literal.Bits bits
                ? bits.value()
                : text(literal).getBytes(US_ASCII);
        require(bytes.length <= column.size());
        return HexFormat.of()
                .formatHex(column.type().equals("binary") ? Arrays.copyOf(bytes, (int) column.size()) : bytes);
    }

    private String date(String text) {
        String[] parts = text.split(" ", 2);
        LocalDate day = LocalDate.parse(parts[0]);
        require(day.getYear() > 0
                && (parts.length == 1
                        || column.family() != DeclaredColumn.Family.DATE
                        || time(parts[1]).equals(LocalTime.MIDNIGHT)));
        String local = day.atTime(parts.length == 1 ? LocalTime.MIDNIGHT : time(parts[1]))
                .format(WITH_SECONDS);
        return switch (column.family()) {
            case DATE -> day.toString();
            case TIMESTAMP ->
                Optional.ofNullable(clause.parser().query().timeZone())
                                .filter(zone -> day.getYear() > 1970 && day.getYear() < 2038)
                                .flatMap(zone -> server.toUtc(local, zone))
                                .orElseThrow(ColumnDefaults::unclear)
                        + "+00:00";
            default -> local;
        };
    }

    private LocalTime time(String text) {
        LocalTime time = LocalTime.parse(text.replaceFirst("^\\d:", "0$0"));
        require(BigDecimal.valueOf(time.toNanoOfDay(), 9).stripTrailingZeros().scale() <= column.scale());
        return time;
    }

    private static boolean isAscii(String text) {
        return US_ASCII.newEncoder().canEncode(text);
    }

    private static void require(boolean certain) {
        if (!certain) {
            throw unclear();
        }
    }

    private static IllegalArgumentException unclear() {
        return new IllegalArgumentException("is new, and only the server knows what it made of the default");
    }
}
