package io.nificdc.connectors.mysql.ddl;

import io.debezium.antlr.mysql.SqlMode;
import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CharsetNameContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CollationNameContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.IdentifierContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.QueryContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.SimpleStatementContext;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mysql.server.ServerTraits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** Parses a statement with MySQL's own grammar, as Debezium packages it, and reads the names and strings in it. */
record DdlParser(LoggedStatement query, ServerTraits server) {
    private static final int MAX_CHARACTERS = 256 * 1024;

    /** Matches MariaDB's IF EXISTS on an index, which can be removed because no row changes either way. */
    private static final Pattern MARIADB_INDEX_CONDITION =
            Pattern.compile("(?i)\\b(INDEX|KEY|CONSTRAINT)\\s+IF\\s+(NOT\\s+)?EXISTS\\b(?=[^']*+$)");

    /**
     * MariaDB is parsed as this MySQL version, because its own numbers would enable the syntax of later MySQL
     * versions.
     */
    private static final int VERSION_FOR_MARIADB = 8_04_00;

    /** Matches comments that MariaDB executes, but MySQL's grammar would skip. */
    private static final Pattern MARIADB_COMMENT = Pattern.compile("/\\*M!|/\\*!\\d{6}");

    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)|(''|\"\")");

    /** Returns the parse tree, or empty if the statement is unknown to the grammar, too long, or nested too deeply. */
    Optional<SimpleStatementContext> parse() {
        if (query.sql().length() > MAX_CHARACTERS
                || (server.mariaDb() && MARIADB_COMMENT.matcher(query.sql()).find())) {
            return Optional.empty();
        }
        MySqlLexer lexer = new MySqlLexer(CharStreams.fromString(
                server.mariaDb() ? MARIADB_INDEX_CONDITION.matcher(query.sql()).replaceAll("$1") : query.sql()));
        MySqlParser parser = new MySqlParser(new CommonTokenStream(lexer));
        lexer.serverVersion = server.mariaDb() ? VERSION_FOR_MARIADB : server.version();
        lexer.sqlModes = EnumSet.of(
                query.has(LoggedStatement.Mode.ANSI_QUOTES) ? SqlMode.AnsiQuotes : SqlMode.NoMode,
                query.has(LoggedStatement.Mode.NO_BACKSLASH_ESCAPES) ? SqlMode.NoBackslashEscapes : SqlMode.NoMode);
        lexer.removeErrorListeners();
        lexer.addErrorListener(new BaseErrorListener() {
            @Override
            public void syntaxError(
                    Recognizer<?, ?> from,
                    Object symbol,
                    int line,
                    int column,
                    String message,
                    RecognitionException cause) {
                throw new ParseCancellationException(cause);
            }
        });
        parser.serverVersion = lexer.serverVersion;
        parser.sqlModes = lexer.sqlModes;
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        try {
            List<QueryContext> statements = parser.queries().query();
            return statements.size() == 1
                    ? Optional.ofNullable(statements.getFirst().simpleStatement())
                    : Optional.empty();
        } catch (ParseCancellationException | NumberFormatException | StackOverflowError unknown) {
            return Optional.empty();
        }
    }

    /** Returns an identifier, or a string that stands for one, without its quotes. */
    static String name(ParseTree identifier) {
        String text = identifier.getText();
        String quote = text.substring(0, 1);
        return "`\"'".contains(quote) ? text.substring(1, text.length() - 1).replace(quote + quote, quote) : text;
    }

    TableId table(ParseTree reference) {
        List<String> parts =
                all(reference, IdentifierContext.class).map(DdlParser::name).toList();
        return new TableId(parts.size() > 1 ? parts.getFirst() : query.database(), parts.getLast());
    }

    Predicate<TableId> anyOf(List<TableId> named) {
        return table -> named.stream()
                .anyMatch(name -> server.isSameName(name.schema(), table.schema())
                        && server.isSameName(name.name(), table.name()));
    }

    /** Returns the value of a quoted string. */
    String text(String quoted) {
        String doubled = quoted.substring(0, 1).repeat(2);
        String inner = quoted.substring(1, quoted.length() - 1);
        if (query.has(LoggedStatement.Mode.NO_BACKSLASH_ESCAPES)) {
            return inner.replace(doubled, doubled.substring(1));
        }
        return ESCAPE.matcher(inner)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) != null
                                ? escaped(found.group(1))
                                : found.group().equals(doubled) ? doubled.substring(1) : found.group()));
    }

    private static String escaped(String character) {
        return switch (character) {
            case "0" -> "\0";
            case "b" -> "\b";
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "Z" -> "\032";
            case "%", "_" -> "\\" + character;
            default -> character;
        };
    }

    /**
     * Returns the outermost nodes of a kind, in the statement's order. The search is iterative, because a long chain
     * of ORs is too deep for recursion.
     */
    static <T> Stream<T> all(@Nullable ParseTree tree, Class<T> kind) {
        List<T> found = new ArrayList<>();
        Deque<ParseTree> ahead = new ArrayDeque<>(Stream.ofNullable(tree).toList());
        while (!ahead.isEmpty()) {
            ParseTree node = ahead.pop();
            if (kind.isInstance(node)) {
                found.add(kind.cast(node));
            } else {
                for (int child = node.getChildCount() - 1; child >= 0; child--) {
                    ahead.push(node.getChild(child));
                }
            }
        }
        return found.stream();
    }

    /** Returns the character set that a part of a statement names, directly or through a collation. */
    static Optional<String> charset(@Nullable ParseTree tree) {
        return Stream.concat(all(tree, CharsetNameContext.class), all(tree, CollationNameContext.class))
                .findFirst()
                .map(named -> DeclaredColumn.charsetOf(name(named)));
    }
}
