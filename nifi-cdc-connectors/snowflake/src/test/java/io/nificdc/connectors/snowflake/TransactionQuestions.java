package io.nificdc.connectors.snowflake;

import static io.nificdc.connectors.snowflake.ConcurrencyCheck.merge;
import static io.nificdc.connectors.snowflake.ScratchTables.AT_ONCE;
import static io.nificdc.connectors.snowflake.ScratchTables.outcome;
import static io.nificdc.connectors.snowflake.ScratchTables.seconds;
import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.ConcurrentStatements;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** The account report's questions about transactions. Each method returns its answer. */
record TransactionQuestions(SnowflakeLogin login, ScratchTables scratch) {
    private Session begin() throws SQLException {
        Session session = login.connect();
        SnowflakeTransactions.setAutocommit(session, false);
        session.execute("BEGIN");
        return session;
    }

    private static void mergeAll(Session session, List<String> tables, int atOnce, int key) throws SQLException {
        ConcurrentStatements.forEach(tables, atOnce, table -> session.execute(merge(table, "SELECT " + key + " AS K")));
    }

    String threadsOverlap() throws SQLException {
        List<String> tables = scratch.create("OVERLAP", AT_ONCE);
        try (Session session = begin()) {
            // The first statements may have to wait for the warehouse.
            mergeAll(session, tables, AT_ONCE, 0);
            double inTurn = seconds(() -> mergeAll(session, tables, 1, 1));
            double together = seconds(() -> mergeAll(session, tables, AT_ONCE, 2));
            session.execute("ROLLBACK");
            return String.format(
                    Locale.ROOT,
                    "%s, %d take %.2f s together and %.2f s in turn",
                    together < inTurn / 2 ? "yes" : "no",
                    AT_ONCE,
                    together,
                    inTurn);
        }
    }

    String threadsShareTransaction() throws SQLException {
        List<String> tables = scratch.create("SHARED", AT_ONCE);
        try (Session session = begin()) {
            mergeAll(session, tables, AT_ONCE, 1);
            session.execute("ROLLBACK");
            long afterRollback = scratch.countInNewSession(tables);
            session.execute("BEGIN");
            mergeAll(session, tables, AT_ONCE, 1);
            long beforeCommit = scratch.countInNewSession(tables);
            session.execute("COMMIT");
            long afterCommit = scratch.countInNewSession(tables);
            return afterRollback == 0 && beforeCommit == 0 && afterCommit == AT_ONCE
                    ? "yes"
                    : String.format(
                            Locale.ROOT,
                            "no, of %d rows, %d are there after ROLLBACK, %d before COMMIT and %d after it",
                            AT_ONCE,
                            afterRollback,
                            beforeCommit,
                            afterCommit);
        }
    }

    String asyncSharesTransaction() throws SQLException {
        List<String> tables = scratch.create("ASYNC", AT_ONCE);
        String block = tables.stream()
                .map(table -> "ASYNC (" + merge(table, "SELECT 1 AS K") + "); ")
                .collect(joining("", "EXECUTE IMMEDIATE $$ BEGIN ", "AWAIT ALL; END; $$"));
        try (Session session = begin()) {
            double together = seconds(() -> session.execute(block));
            session.execute("ROLLBACK");
            return String.format(
                    Locale.ROOT,
                    "%d take %.2f s, and %d of their rows are there after ROLLBACK",
                    AT_ONCE,
                    together,
                    scratch.countInNewSession(tables));
        }
    }

    String writesMany(int count) throws SQLException {
        List<String> tables = scratch.create("MANY", count);
        try (Session session = begin()) {
            double merges = seconds(() -> mergeAll(session, tables, AT_ONCE, 1));
            double commit = seconds(() -> session.execute("COMMIT"));
            return String.format(Locale.ROOT, "yes, its MERGEs take %.1f s and its COMMIT %.2f s", merges, commit);
        }
    }

    /** The second session waits for the first one's lock until Snowflake rolls that transaction back, after five minutes. */
    String afterIdleRollback() throws SQLException {
        List<String> tables = scratch.create("IDLE", 2);
        try (Session idle = begin();
                Session blocked = begin()) {
            mergeAll(idle, tables.subList(0, 1), 1, 1);
            double waited = seconds(() -> mergeAll(blocked, tables.subList(0, 1), 1, 2));
            blocked.execute("ROLLBACK");
            String next = outcome(idle, merge(tables.getLast(), "SELECT 1 AS K"));
            long early = scratch.countInNewSession(tables.subList(1, 2));
            String commit = outcome(idle, "COMMIT");
            return String.format(
                    Locale.ROOT,
                    "it took %.0f s; the next MERGE %s, with %d rows committed at once; COMMIT %s, with %d rows of the earlier MERGE",
                    waited,
                    next,
                    early,
                    commit,
                    scratch.countInNewSession(tables.subList(0, 1)));
        }
    }
}
