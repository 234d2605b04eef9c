package io.nificdc.connectors.snowflake;

import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.StreamingQuestions;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.standin.Latency;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/**
 * Asks an account what Snowflake's documentation leaves open, and measures the delays that the stand-in models. It
 * works in a schema of its own, which it drops.
 */
final class AccountReport {
    private final SnowflakeLogin login;
    private final Consumer<String> progress;
    private final Dialect dialect;
    private final String schema =
            "_NIFI_CDC_REPORT_" + UUID.randomUUID().toString().substring(0, 8).toUpperCase(Locale.ROOT);
    private final ScratchTables tables;
    final Map<String, String> answers = new LinkedHashMap<>();

    /** The report so far is passed on after each answer, so that an interruption loses none. */
    AccountReport(SnowflakeLogin login, Consumer<String> progress) {
        this.login = login;
        this.progress = progress;
        this.dialect = new SnowflakeDialect(login.database(), schema);
        this.tables = new ScratchTables(login, dialect);
    }

    /** @param manyTables how many tables the largest transaction writes */
    AccountReport run(int manyTables) throws SQLException {
        try (Session session = login.connect()) {
            session.execute(dialect.createSchema(schema));
            try {
                askAll(session, manyTables);
            } finally {
                session.execute("DROP SCHEMA IF EXISTS " + dialect.schema(schema));
            }
        }
        return this;
    }

    private void askAll(Session session, int manyTables) {
        TransactionQuestions transactions = new TransactionQuestions(login, tables);
        StreamingQuestions streaming = new StreamingQuestions(login, dialect);
        ask("MERGEs on threads overlap", transactions::threadsOverlap);
        ask("MERGEs on threads roll back and commit as one", transactions::threadsShareTransaction);
        ask("MERGEs with ASYNC overlap, and roll back as one", transactions::asyncSharesTransaction);
        DelayMeasurements delays = new DelayMeasurements(login, tables, streaming);
        for (Latency.Step step : Latency.Step.values()) {
            ask("Delay of " + step, () -> delays.measure(step) + "; the model has " + step.seconds + " s");
        }
        ask("One transaction writes " + manyTables + " tables", () -> transactions.writesMany(manyTables));
        ask("A new session sees the rows of a committed token", streaming::newSessionSeesRows);
        ask("The default pipe keeps city and CITY apart", streaming::keepsCaseApart);
        ask("The default pipe keeps the text \\N", streaming::keepsNullText);
        ask("The default pipe takes a transient table", streaming::takesTransientTable);
        ask("Snowpipe's API acts with the token's role", streaming::snowpipeHonoursRole);
        ask(
                "Future grants in the database that this role can see",
                () -> Integer.toString(session.query(
                                "SHOW FUTURE GRANTS IN DATABASE " + Quotes.name(login.database()),
                                row -> row.getString("grantee_name"))
                        .size()));
        ask("Errors, and how the connector takes them", () -> errors(session));
        ask("After an idle transaction is rolled back", transactions::afterIdleRollback);
        ask("Cloud services for this user's recent statements", () -> cloudServices(session));
    }

    /** A question that fails must not keep the others from being answered. */
    private void ask(String question, Callable<String> answer) {
        try {
            answers.put(question, answer.call());
        } catch (Exception e) {
            answers.put(question, "not answered: " + (e instanceof SQLException sql ? SnowflakeErrors.words(sql) : e));
        }
        progress.accept(toString());
    }

    private String errors(Session session) throws SQLException {
        String table = tables.create("ERRORS", 1).getFirst();
        return List.of(
                        Map.entry("a missing table", "SELECT K FROM " + dialect.table(dialect.controlTable("MISSING"))),
                        Map.entry("a missing column", "SELECT MISSING FROM " + table),
                        Map.entry("a bad number", "INSERT INTO " + table + " VALUES ('x')"))
                .stream()
                .map(error -> error.getKey() + " " + ScratchTables.outcome(session, error.getValue()))
                .collect(joining("; "));
    }

    private String cloudServices(Session session) throws SQLException {
        return session.queryText(
                "SELECT sum(CREDITS_USED_CLOUD_SERVICES) || ' credits for ' || count(*) || ' statements' FROM TABLE("
                        + dialect.schema("INFORMATION_SCHEMA") + ".QUERY_HISTORY_BY_USER(RESULT_LIMIT => 10000))");
    }

    @Override
    public String toString() {
        return answers.entrySet().stream()
                .map(answer -> answer.getKey() + ": " + answer.getValue())
                .collect(joining("\n", "", "\n"));
    }
}
