package io.nificdc.standin;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A cursor over the tokens of one statement, with its parameters filled in. */
final class SqlTokens {
    enum Kind {
        /** An unquoted word, converted to upper case. */
        WORD,
        QUOTED,
        TEXT,
        NUMBER,
        SIGN
    }

    record Token(Kind kind, String text) {
        static final Token NULL = new Token(Kind.WORD, "NULL");

        boolean isName() {
            return kind == Kind.WORD || kind == Kind.QUOTED;
        }

        boolean is(String wordOrSign) {
            return (kind == Kind.WORD || kind == Kind.SIGN) && text.equals(wordOrSign);
        }
    }

    private static final int MAX_NAME_LENGTH = 255;
    private static final Token END = new Token(Kind.SIGN, "<end>");
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)\\G\\s*+(?:([A-Za-z_][\\w$]*+)|\"((?:[^\"]|\"\")++)\"|'((?:[^'\\\\]|''|\\\\.)*+)'|(\\d+(?:\\.\\d+)?)|(<=|>=|<>|\\|\\||[-(),.*+=<>@?])|(\\S))");

    private final List<Token> tokens = new ArrayList<>();
    private int at;

    SqlTokens(String text, List<Token> parameters) {
        Deque<Token> unused = new ArrayDeque<>(parameters);
        Matcher found = TOKEN.matcher(text);
        while (found.find()) {
            Token token = token(found);
            if (token.is("?") && unused.isEmpty()) {
                throw SnowflakeError.invalid("Bind variable ? not set.");
            }
            tokens.add(token.is("?") ? unused.remove() : token);
        }
        if (!unused.isEmpty()) {
            throw SnowflakeError.invalid("more parameters than places for them");
        }
    }

    private static Token token(Matcher found) {
        if (found.group(1) != null) {
            return new Token(Kind.WORD, found.group(1).toUpperCase(Locale.ROOT));
        }
        if (found.group(2) != null) {
            return new Token(Kind.QUOTED, found.group(2).replace("\"\"", "\""));
        }
        if (found.group(3) != null) {
            return new Token(Kind.TEXT, found.group(3).replaceAll("(?s)\\\\(.)|'(')", "$1$2"));
        }
        if (found.group(6) != null) {
            throw SnowflakeError.invalid("syntax error: unexpected '" + found.group(6) + "'.");
        }
        return found.group(4) != null ? new Token(Kind.NUMBER, found.group(4)) : new Token(Kind.SIGN, found.group(5));
    }

    /** Parses a name as the streaming services do, by SQL's rules for quotes and letter case. */
    static String name(String text) {
        SqlTokens sql = new SqlTokens(text, List.of());
        String name = sql.name();
        sql.expectEnd();
        return name;
    }

    Token peek(int ahead) {
        return at + ahead < tokens.size() ? tokens.get(at + ahead) : END;
    }

    Token next() {
        if (isAtEnd()) {
            throw unexpected();
        }
        return tokens.get(at++);
    }

    /** Moves past the given words, if they come next. */
    boolean accept(String words) {
        List<Token> expected = new SqlTokens(words, List.of()).tokens;
        boolean found = IntStream.range(0, expected.size()).allMatch(i -> peek(i).equals(expected.get(i)));
        at += found ? expected.size() : 0;
        return found;
    }

    void expect(String words) {
        if (!accept(words)) {
            throw unexpected();
        }
    }

    String take(Kind kind) {
        if (peek(0).kind != kind) {
            throw unexpected();
        }
        return next().text;
    }

    int number() {
        return Integer.parseInt(take(Kind.NUMBER));
    }

    String name() {
        if (!peek(0).isName() || peek(0).text.length() > MAX_NAME_LENGTH) {
            throw unexpected();
        }
        return next().text;
    }

    List<String> dottedName() {
        return separated(".", this::name);
    }

    <T> List<T> separated(String separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(separator));
        return items;
    }

    boolean isAtEnd() {
        return at == tokens.size();
    }

    void expectEnd() {
        if (!isAtEnd()) {
            throw unexpected();
        }
    }

    SnowflakeError unexpected() {
        return SnowflakeError.invalid(
                "syntax error, or SQL that the stand-in does not know: unexpected '" + peek(0).text + "'.");
    }
}
