package io.nificdc.connectors.snowflake;

import static io.nificdc.connectors.snowflake.ConcurrencyCheck.merge;
import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.StreamingQuestions;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.standin.Latency;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Measures, on an account, each of the delays that the stand-in models. */
record DelayMeasurements(SnowflakeLogin login, ScratchTables scratch, StreamingQuestions streaming) {
    private static final int RUNS = 5;
    private static final int UNION_TABLES = 50;
    private static final int MERGED_ROWS_ROOT = 500;

    @FunctionalInterface
    private interface Sample {
        double seconds(int run) throws SQLException, IOException;
    }

    String measure(Latency.Step step) throws SQLException, IOException {
        try (Session session = login.connect()) {
            String table = withRows(session, scratch.create(step.name(), 1)).getFirst();
            return switch (step) {
                case LOGIN ->
                    text(median(
                            run -> ScratchTables.seconds(() -> login.connect().close())));
                case METADATA -> text(statement(session, run -> "DESCRIBE TABLE " + table));
                case COMMIT_OR_DDL -> text(median(run -> commit(session, table)));
                case SELECT -> text(statement(session, run -> query(table, run)));
                case FURTHER_TABLE_IN_SELECT -> text(furtherTable(session, table));
                case DML -> text(statement(session, run -> "INSERT INTO " + table + " VALUES (" + run + ")"));
                case MERGE -> text(smallMerge(session, table));
                case MERGED_ROW -> text(mergedRow(session, table));
                case WAREHOUSE_RESUME -> "not measured, since that would suspend your warehouse";
                case CHANNEL_OPEN -> text(median(run -> streaming.timeOneRow().open()));
                case APPEND_OR_STATUS ->
                    text(median(run -> streaming.timeOneRow().status()));
                case STREAMING_COMMIT ->
                    text(median(run -> streaming.timeOneRow().commit()));
            };
        }
    }

    /** Snowflake answers a query of an empty table from metadata, without a warehouse. */
    private static List<String> withRows(Session session, List<String> tables) throws SQLException {
        for (String table : tables) {
            session.execute("INSERT INTO " + table + " VALUES (-1), (1000000)");
        }
        return tables;
    }

    /** Each run has another constant, so that Snowflake's result cache cannot answer. */
    private static String query(String table, int run) {
        return "SELECT sum(K) FROM " + table + " WHERE K > " + run;
    }

    private static double commit(Session session, String table) throws SQLException {
        session.execute("BEGIN");
        session.execute("INSERT INTO " + table + " VALUES (1)");
        return ScratchTables.seconds(() -> session.execute("COMMIT"));
    }

    private double furtherTable(Session session, String table) throws SQLException, IOException {
        List<String> tables = withRows(session, scratch.create("UNION", UNION_TABLES));
        double all = statement(
                session, run -> tables.stream().map(each -> query(each, run)).collect(joining(" UNION ALL ")));
        return (all - statement(session, run -> query(table, run))) / (UNION_TABLES - 1);
    }

    private static double smallMerge(Session session, String table) throws SQLException, IOException {
        return statement(session, run -> merge(table, "SELECT max(K) + " + (run + 1) + " AS K FROM " + table));
    }

    private double mergedRow(Session session, String table) throws SQLException, IOException {
        List<String> sources = scratch.create("SOURCE", 2);
        session.execute(IntStream.range(0, MERGED_ROWS_ROOT)
                .mapToObj(key -> "(" + key + ")")
                .collect(joining(", ", "INSERT INTO " + sources.getFirst() + " VALUES ", "")));
        session.execute("INSERT INTO " + sources.getLast() + " SELECT a.K * " + MERGED_ROWS_ROOT + " + b.K FROM "
                + sources.getFirst() + " AS a, " + sources.getFirst() + " AS b");
        double small = smallMerge(session, table);
        double large = ScratchTables.seconds(() -> session.execute(merge(table, "SELECT K FROM " + sources.getLast())));
        return (large - small) / (MERGED_ROWS_ROOT * MERGED_ROWS_ROOT);
    }

    private static double statement(Session session, IntFunction<String> sql) throws SQLException, IOException {
        return median(run -> ScratchTables.seconds(() -> session.execute(sql.apply(run))));
    }

    private static double median(Sample sample) throws SQLException, IOException {
        double[] seconds = new double[RUNS];
        for (int run = 0; run < RUNS; run++) {
            seconds[run] = sample.seconds(run);
        }
        Arrays.sort(seconds);
        return seconds[RUNS / 2];
    }

    private static String text(double seconds) {
        return new BigDecimal(seconds, new MathContext(2)).toPlainString() + " s";
    }
}
