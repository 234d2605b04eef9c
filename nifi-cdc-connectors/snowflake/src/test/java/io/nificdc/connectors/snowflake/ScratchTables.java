package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.jdbc.ConcurrentStatements;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the tables that the account report uses, each with the one column K, and times statements on them. */
record ScratchTables(SnowflakeLogin login, Dialect dialect) {
    static final int AT_ONCE = SnowflakeSettings.DEFAULT_MERGE_STATEMENTS;

    @FunctionalInterface
    interface Timed {
        void run() throws SQLException;
    }

    /** Returns the tables' names as SQL. */
    List<String> create(String prefix, int count) throws SQLException {
        List<String> names = IntStream.range(0, count)
                .mapToObj(number -> dialect.table(dialect.controlTable(prefix + "_" + number)))
                .toList();
        try (Session session = login.connect()) {
            ConcurrentStatements.forEach(
                    names,
                    AT_ONCE,
                    name -> session.execute("CREATE TABLE IF NOT EXISTS " + name + " (K NUMBER(38,0))"));
        }
        return names;
    }

    long countInNewSession(List<String> tables) throws SQLException {
        try (Session session = login.connect()) {
            return new ConcurrencyCheck(session, dialect).countRows(tables);
        }
    }

    static double seconds(Timed work) throws SQLException {
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e9;
    }

    /** Runs a statement, and says what the client is told. */
    static String outcome(Session session, String statement) {
        try {
            session.execute(statement);
            return "succeeds";
        } catch (SQLException e) {
            return "gives code " + e.getErrorCode() + " and state " + e.getSQLState() + ", taken as "
                    + SnowflakeErrors.classify(e);
        }
    }
}
