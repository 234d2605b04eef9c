package io.nificdc.connectors.snowflake;

import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.ConcurrentStatements;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Tries whether MERGE statements that run at once in one session belong to its transaction, and roll back with it. It
 * uses temporary tables, which Snowflake drops with the session.
 */
record ConcurrencyCheck(Session session, Dialect dialect) {
    private static final int TABLES = 4;

    /** Returns what went wrong, as a clause for users. It leaves the session with AUTOCOMMIT on and no transaction. */
    Optional<String> findProblem() throws SQLException {
        String prefix = "CONCURRENCY_CHECK_"
                + HexFormat.of()
                        .withUpperCase()
                        .toHexDigits(ThreadLocalRandom.current().nextLong()) + "_";
        List<String> tables = IntStream.range(0, TABLES)
                .mapToObj(number -> dialect.table(dialect.controlTable(prefix + number)))
                .toList();
        try {
            ConcurrentStatements.forEach(
                    tables,
                    TABLES,
                    table -> session.execute("CREATE TEMPORARY TABLE IF NOT EXISTS " + table + " (K NUMBER(38,0))"));
            if (mergeAndRollBack(tables) != TABLES + 1) {
                return Optional.of(
                        "a transaction in this account did not see what its concurrent statements had written");
            }
            return countRows(tables) == 0
                    ? Optional.empty()
                    : Optional.of("concurrent statements in this account were not rolled back with their transaction");
        } catch (SQLException e) {
            if (SnowflakeErrors.classify(e) == Warehouse.Fault.TRANSIENT) {
                throw e;
            }
            return Optional.of("a check of concurrent statements has failed: " + SnowflakeErrors.words(e));
        }
    }

    /** Writes one row alone, as a merge makes its compare-and-set, and then one to each table. Returns the rows that it sees. */
    private long mergeAndRollBack(List<String> tables) throws SQLException {
        SnowflakeTransactions.setAutocommit(session, false);
        try {
            session.execute("BEGIN");
            session.execute("INSERT INTO " + tables.getFirst() + " VALUES (0)");
            ConcurrentStatements.forEach(tables, TABLES, table -> session.execute(merge(table, "SELECT 1 AS K")));
            return countRows(tables);
        } finally {
            session.execute("ROLLBACK");
            SnowflakeTransactions.setAutocommit(session, true);
        }
    }

    static String merge(String table, String source) {
        return "MERGE INTO " + table + " AS t USING (" + source
                + ") AS s ON t.K = s.K WHEN NOT MATCHED THEN INSERT (K) VALUES (s.K)";
    }

    long countRows(List<String> tables) throws SQLException {
        return session.queryLong(tables.stream()
                .map(table -> "(SELECT count(*) FROM " + table + ")")
                .collect(joining(" + ", "SELECT ", "")));
    }
}
