package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.TransactionRules;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Snowflake commits the open transaction at any DDL, and each statement sees what others have committed before it. */
final class SnowflakeTransactions implements TransactionRules {
    private final Dialect dialect;
    private final int wanted;

    /** How many statements a transaction runs at once, or 0 until the account has been tried. */
    private volatile int allowed;

    private volatile List<String> warnings = List.of();

    SnowflakeTransactions(Dialect dialect, int concurrentStatements) {
        this.dialect = dialect;
        this.wanted = concurrentStatements;
        this.allowed = concurrentStatements == 1 ? 1 : 0;
    }

    @Override
    public void runDdl(Session session, Session.Action ddl) throws SQLException {
        ddl.run(session);
    }

    /**
     * Snowflake rolls back a transaction that blocks another while it is idle, and does not tell the client. With
     * AUTOCOMMIT on, the remaining statements would then commit one by one.
     */
    @Override
    public <T> T runMerge(Session session, Session.Action ddl, Session.Work<T> transaction) throws SQLException {
        ddl.run(session);
        setAutocommit(session, false);
        return session.inTransaction(transaction);
    }

    static void setAutocommit(Session session, boolean on) throws SQLException {
        session.execute("ALTER SESSION SET AUTOCOMMIT = " + (on ? "TRUE" : "FALSE"));
    }

    /** Snowflake does not promise how statements that run at once share a transaction, so the account is tried first. */
    @Override
    public int concurrentStatements(Session session) throws SQLException {
        if (allowed == 0) {
            Optional<String> problem = new ConcurrencyCheck(session, dialect).findProblem();
            warnings = problem
                    .map(found -> "Each merge runs its statements in turn, which is slower with many tables, because "
                            + found + ". Nothing is lost. To skip this check, set Concurrent Merge Statements to 1")
                    .stream()
                    .toList();
            allowed = problem.isEmpty() ? wanted : 1;
        }
        return allowed;
    }

    /** Returns whether the user or the account has ruled out concurrent statements in one session. */
    boolean runsInTurn() {
        return allowed == 1;
    }

    List<String> warnings() {
        return warnings;
    }

    /** Another session may commit such rows at any moment, so running the query would prove nothing. */
    @Override
    public boolean mayHaveRows(Session session, String query) {
        return true;
    }

    @Override
    public long uncommittedBytes(Session session) {
        return 0;
    }
}
