package io.nificdc.connectors.mysql.ddl;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.LiteralContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TextLiteralContext;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.commons.lang3.StringUtils;

/** A constant in DDL. */
sealed interface Literal {
    record Null() implements Literal {}

    record Text(String value) implements Literal {}

    /**
     * A number.
     *
     * @param exact false if it is written with an exponent, and so has passed through a double
     */
    record Decimal(BigDecimal value, boolean exact) implements Literal {}

    record Bits(byte[] value) implements Literal {}

    /** Returns the constant, which may be in parentheses, or empty for any other expression. */
    static Optional<Literal> of(DdlParser parser, ParserRuleContext expression) {
        // A long expression is not a constant, and getting its text would take deep recursion.
        if (expression.getStop().getTokenIndex() - expression.getStart().getTokenIndex() > 32) {
            return Optional.empty();
        }
        String written = expression.getText().replaceFirst("(?s)^\\((.*)\\)$", "$1");
        if (written.matches("(?i)[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d{1,3})?")) {
            return Optional.of(new Decimal(new BigDecimal(written), !written.matches("(?i).*e.*")));
        }
        if (written.equalsIgnoreCase("NULL")) {
            return Optional.of(new Null());
        }
        if (written.matches("(?i)JSON_(ARRAY|OBJECT)\\(\\)")) {
            return Optional.of(new Text(written.matches("(?i).*ARRAY.*") ? "[]" : "{}"));
        }
        return DdlParser.all(expression, LiteralContext.class)
                .filter(literal -> literal.getText().equals(written))
                .findAny()
                .flatMap(literal -> read(parser, literal));
    }

    private static Optional<Literal> read(DdlParser parser, LiteralContext literal) {
        if (literal.boolLiteral() != null) {
            return Optional.of(
                    new Decimal(literal.boolLiteral().TRUE_SYMBOL() == null ? BigDecimal.ZERO : BigDecimal.ONE, true));
        }
        if (literal.temporalLiteral() != null) {
            // The server would reformat a date or time in any other form.
            return Optional.of(parser.text(literal.getStop().getText()))
                    .filter(text -> text.matches("\\d{4}-\\d\\d-\\d\\d|(\\d{4}-\\d\\d-\\d\\d )?\\d\\d:\\d\\d:\\d\\d"))
                    .map(Text::new);
        }
        if (literal.textLiteral() != null) {
            return text(parser, literal.textLiteral());
        }
        if (literal.UNDERSCORE_CHARSET() != null || (literal.HEX_NUMBER() == null && literal.BIN_NUMBER() == null)) {
            return Optional.empty();
        }
        String digits = literal.getText().substring(2).replace("'", "");
        int bitsPerDigit = literal.HEX_NUMBER() == null ? 1 : 4;
        String hex = digits.isEmpty() ? "" : new BigInteger(digits, 1 << bitsPerDigit).toString(16);
        return Optional.of(new Bits(HexFormat.of()
                .parseHex(StringUtils.leftPad(hex, (digits.length() * bitsPerDigit + 7) / 8 * 2, '0'))));
    }

    /**
     * Reads a string. After a character set introducer, bytes outside ASCII may mean other characters, so those are
     * refused.
     */
    private static Optional<Literal> text(DdlParser parser, TextLiteralContext literal) {
        String value = Stream.concat(
                        Stream.ofNullable(literal.NCHAR_TEXT())
                                .map(national -> national.getText().substring(1)),
                        literal.textStringLiteral().stream().map(ParseTree::getText))
                .map(parser::text)
                .collect(joining());
        boolean introduced = literal.UNDERSCORE_CHARSET() != null || literal.NCHAR_TEXT() != null;
        boolean plain =
                US_ASCII.newEncoder().canEncode(value) && !literal.getText().matches("(?is)_(ucs2|utf16|utf32|swe7).*");
        return introduced && !plain ? Optional.empty() : Optional.of(new Text(value));
    }
}
