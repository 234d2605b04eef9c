package io.nificdc.connectors.mysql.ddl;

import io.nificdc.api.model.TableId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Estimates which tables a statement may have changed, for statements that the parser cannot explain. It matches words
 * instead of grammar and errs towards too many tables: that costs a snapshot, whereas too few would leave a table
 * wrong.
 */
final class AffectedTables {
    private static final Pattern TOKEN = Pattern.compile(
            String.join(
                    "|",
                    "(?<skipped>/\\*M?!\\d*|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*|'(?:[^'\\\\]++|\\\\.)*+')",
                    "`(?<backticked>(?:[^`]++|``)*+)`",
                    "\"(?<quoted>(?:[^\"\\\\]++|\"\"|\\\\.)*+)\"",
                    "[\\w$\\x{80}-\\x{10FFFF}]++|[.,]"),
            Pattern.DOTALL);

    private static final Set<String> HARMLESS_VERBS =
            Set.of("analyze", "flush", "grant", "optimize", "revoke", "savepoint", "release", "set");
    private static final Set<String> DDL_VERBS = Set.of("alter", "create", "drop", "rename", "repair", "truncate");
    private static final Set<String> HARMLESS_KINDS = Set.of(
            "event",
            "function",
            "index",
            "procedure",
            "role",
            "sequence",
            "server",
            "tablespace",
            "trigger",
            "user",
            "view");
    private static final Set<String> TABLE_KINDS = Set.of("table", "tables", "unique", "database", "schema");
    /**
     * In CREATE and ALTER, the name of a changed table follows one of these words. Other names are columns, or tables
     * that are only read.
     */
    private static final Set<String> BEFORE_TABLE = Set.of("table", "exists", "rename", "to", "as", "on");

    /** One token, in lower case. {@code keyword} equals {@code text}, or is blank if the token was quoted. */
    private record Word(String text, String keyword) {}

    private final LoggedStatement query;
    private final List<Word> words = new ArrayList<>();
    private int prefixLength;

    AffectedTables(LoggedStatement query) {
        this.query = query;
        boolean setsSqlMode = false;
        // A write may be huge, and only its verb matters, so the rest of it is not tokenised.
        for (Matcher token = TOKEN.matcher(query.sql());
                (words.isEmpty() || isDdl() || keyword(0).equals("set")) && token.find(); ) {
            if (token.group("backticked") != null) {
                words.add(new Word(fold(token.group("backticked").replace("``", "`")), ""));
            } else if (token.group("quoted") != null) {
                words.add(new Word(fold(token.group("quoted").replace("\"\"", "\"")), ""));
            } else if (token.group("skipped") == null) {
                words.add(new Word(fold(token.group()), fold(token.group())));
            }
            // MariaDB's SET STATEMENT ... FOR is only a prefix to the real statement.
            if (keyword(0).equals("set")
                    && keyword(1).equals("statement")
                    && words.getLast().keyword.equals("for")) {
                // The statement was parsed under the session's sql_mode, but the log has only the mode that is set
                // here.
                setsSqlMode |= words.stream().anyMatch(word -> word.text.equals("sql_mode"));
                prefixLength = setsSqlMode ? 0 : token.end();
                words.clear();
            }
        }
    }

    /** Returns the statement without any prefix that the grammar does not know. */
    LoggedStatement withoutPrefix() {
        return query.withSql(query.sql().substring(prefixLength));
    }

    /** Returns the first word, which names the statement in messages. The rest may hold data or a password. */
    String verb() {
        return keyword(0).toUpperCase(Locale.ROOT);
    }

    boolean isDdl() {
        return DDL_VERBS.contains(keyword(0));
    }

    /** Returns the tables that may have changed, or empty if the statement changes no table's rows, columns or key. */
    Optional<Predicate<TableId>> tables() {
        String verb = keyword(0);
        if (HARMLESS_VERBS.contains(verb)) {
            return Optional.empty();
        }
        if (!DDL_VERBS.contains(verb)) {
            return Optional.of(writtenDatabases());
        }
        String kind = verb.equals("truncate") ? "table" : kind();
        if (kind.equals("database") || kind.equals("schema")) {
            return verb.equals("drop") || keyword(2).equals("replace")
                    ? Optional.of(this::isInMentionedDatabase)
                    : Optional.empty();
        }
        // Dropping an index can remove the table's key.
        if (HARMLESS_KINDS.contains(kind) && !(verb.equals("drop") && kind.equals("index"))) {
            return Optional.empty();
        }
        boolean listsTables = !verb.equals("create") && !verb.equals("alter");
        Set<TableId> named = new HashSet<>();
        for (int i = 1; i < words.size(); i++) {
            if (listsTables ? !keyword(i - 1).equals(".") : BEFORE_TABLE.contains(keyword(i - 1))) {
                named.add(tableAt(i));
            }
        }
        return Optional.of(table -> named.contains(new TableId(fold(table.schema()), fold(table.name()))));
    }

    private String kind() {
        return words.stream()
                .map(Word::keyword)
                .filter(word -> HARMLESS_KINDS.contains(word) || TABLE_KINDS.contains(word))
                .findFirst()
                .orElse("");
    }

    /**
     * A write that was logged as a statement can reach any table in these databases, through triggers, views and
     * functions.
     */
    private Predicate<TableId> writtenDatabases() {
        Set<String> written = query.written();
        if (written.isEmpty()) {
            return table -> true;
        }
        return table -> written.stream().anyMatch(table.schema()::equalsIgnoreCase);
    }

    private boolean isInMentionedDatabase(TableId table) {
        return words.stream().anyMatch(word -> word.text.equals(fold(table.schema())));
    }

    private TableId tableAt(int index) {
        return keyword(index + 1).equals(".") && index + 2 < words.size()
                ? new TableId(words.get(index).text, words.get(index + 2).text)
                : new TableId(fold(query.database()), words.get(index).text);
    }

    private String keyword(int index) {
        return index < words.size() ? words.get(index).keyword : "";
    }

    private static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
