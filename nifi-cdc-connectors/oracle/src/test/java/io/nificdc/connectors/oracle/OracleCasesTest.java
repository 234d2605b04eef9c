package io.nificdc.connectors.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.engine.state.VerificationState;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values, keys, transactions and DDL. These cases need no injected fault, so they run on a real server too. */
class OracleCasesTest extends OracleTestBase {
    private static final String TYPES =
            "id INT PRIMARY KEY, i NUMBER(9), l NUMBER(18), d NUMBER(38, 38), hundreds NUMBER(5, -2), tiny NUMBER(3, 6), n NUMBER, f FLOAT, bf BINARY_FLOAT, bd BINARY_DOUBLE,"
                    + " c CHAR(4), nc NCHAR(3), v VARCHAR2(40), nv NVARCHAR2(40), r RAW(4), da DATE, ts TIMESTAMP(9), tz TIMESTAMP WITH TIME ZONE, ltz TIMESTAMP WITH LOCAL TIME ZONE,"
                    + " ym INTERVAL YEAR TO MONTH, ds INTERVAL DAY TO SECOND";
    private static final List<String> ROWS = List.of(
            "-999999999, 999999999999999999, -0.99999999999999999999999999999999999999, 1234500, 0.000123, 1E125, 0.5, 1.1, 1.7E308, 'é', 'č', 'it''s 🔔', UNISTR('\\0412 \\\\ || '''), HEXTORAW('00FF'), "
                    + date("0001-01-01 23:59:59")
                    + ", TIMESTAMP '2020-02-29 12:34:56.123456789', TIMESTAMP '2020-03-01 00:30:00.5 +14:00', TIMESTAMP '2020-03-01 00:30:00 -08:00',"
                    + " INTERVAL '-3-6' YEAR TO MONTH, INTERVAL '-1 02:03:04.56' DAY TO SECOND",
            "0, -1, 0, 0, 0, -1E-130, 12345.678, 0, BINARY_DOUBLE_NAN, 'abcd', 'abc', 'NULL', ' and \"V\" = ', HEXTORAW('01'), "
                    + date("9999-12-31 00:00:00")
                    + ", TIMESTAMP '2020-01-01 00:00:00', TIMESTAMP '1900-01-01 00:00:00 -05:30', TIMESTAMP '2000-01-01 00:00:00 +00:00', INTERVAL '0-0' YEAR TO MONTH, INTERVAL '99 00:00:00' DAY TO SECOND",
            String.join(", ", Collections.nCopies(20, "NULL")));

    private static String date(String text) {
        return "TO_DATE('" + text + "', 'SYYYY-MM-DD HH24:MI:SS')";
    }

    private void insertEachType(int first) throws SQLException {
        for (int i = 0; i < ROWS.size(); i++) {
            pipeline.commit("INSERT INTO $t VALUES (" + (first + i) + ", " + ROWS.get(i) + ")");
        }
    }

    @Test
    void eachTypeIsTheSameFromAScanAndFromTheLog() throws Exception {
        oracle.create(t, TYPES);
        insertEachType(0);
        pipeline.assertCopied("t");
        insertEachType(10);
        pipeline.commit(
                "UPDATE $t SET i = 7, v = '' WHERE id < 10", "UPDATE $t SET bd = -BINARY_DOUBLE_INFINITY WHERE id = 1");
        assertFollowed("t");

        assertThat(pipeline.query(
                        "SELECT DISTINCT epoch_us(tz), da, ts, ym, ds, tiny, length(n), nv FROM $.t WHERE id % 10 = 0"))
                .containsExactly(
                        "1582972200500000 0001-01-01 23:59:59 2020-02-29 12:34:56.123456 -3-06 -1 02:03:04.56 .000123 126 В \\ || '");
        assertThat(pipeline.compare(VerificationState.Action.REPORT, "t").differences())
                .isZero();
    }

    @Test
    void largeValuesAreLookedUpAsOfTheirCommit() throws Exception {
        pipeline.configure("[{schema: '$', table: 't', history: true}]", "[]");
        pipeline.replicate(
                "t",
                "id INT PRIMARY KEY, n INT, c CLOB, b BLOB",
                "1, 0, 'short', HEXTORAW('01')",
                "2, 0, EMPTY_CLOB(), NULL");
        pipeline.commit(
                "INSERT INTO $t VALUES (3, 0, RPAD('x', 3000, 'y'), EMPTY_BLOB())",
                "UPDATE $t SET n = 1",
                "UPDATE $t SET c = RPAD('z', 2500, 'z') WHERE id = 1",
                "UPDATE $t SET c = NULL WHERE id = 1",
                "UPDATE $t SET id = id + 1",
                "DELETE FROM $t WHERE id = 3");
        assertFollowed("t");

        assertThat(pipeline.query(
                        "SELECT n, length(c) FROM $.t_HISTORY WHERE id = 1 AND c IS NOT NULL ORDER BY _CDC_POSITION"))
                .containsExactly("0 5", "1 5", "1 2500");
    }

    @Test
    void aValueAboveTheLimitStaysOnTheServer() throws Exception {
        pipeline.limit = new ValueLimit(1000, ValueLimit.Strategy.SET_NULL);
        oracle.create(t, "id INT PRIMARY KEY, v CLOB");
        pipeline.commit(
                "INSERT INTO $t VALUES (1, RPAD('x', 1001, 'x'))", "INSERT INTO $t VALUES (2, RPAD('x', 1000, 'x'))");
        pipeline.catchUp(List.of(t));
        pipeline.commit("INSERT INTO $t SELECT id + 2, v FROM $t");
        pipeline.catchUp(List.of(t));

        assertThat(pipeline.viewState("t")).contains("2 values of V became NULL");
        assertThat(pipeline.query("SELECT id FROM $.t WHERE length(v) = 1000 ORDER BY id"))
                .containsExactly("2", "4");
    }

    @Test
    void textThatGoesOnInTheNextRowIsJoined() throws Exception {
        replicateSmallTable();
        pipeline.commit("UPDATE $t SET v = RPAD('a', 1300, '订')", "UPDATE $t SET v = RPAD('b', 3999, '''')");
        assertFollowed("t");
    }

    @Test
    void keysThatShiftOrSwapLoseNoRow() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, v INT", "1, 1", "2, 2", "3, 3");
        pipeline.commit("UPDATE $t SET id = id + 1");
        assertFollowed("t");
        pipeline.transact("UPDATE $t SET id = 6 - id", "UPDATE $t SET id = id - 1", "DELETE FROM $t WHERE id = 2");
        assertFollowed("t");
    }

    @Test
    void moreShiftedKeysThanCanBeRememberedAreFollowedByARepair() throws Exception {
        pipeline.replicate(
                "t",
                "id INT PRIMARY KEY, v VARCHAR2(4000)",
                IntStream.range(0, 2500)
                        .mapToObj(id -> id + ", RPAD('x', 4000, 'x')")
                        .toArray(String[]::new));
        pipeline.commit("UPDATE $t SET id = id + 1");
        pipeline.assertCopied("t");
        assertThat(pipeline.verification("t").scanCount()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        VARCHAR2(9)   | 'a-c';'ab';'Abd';'é';'Z'
        NVARCHAR2(9)  | 'a\\';'č';'订'
        CHAR(3)       | 'a';'a b';'b'
        NUMBER        | -1.5;1E-20;12345678901234567890.891
        RAW(4)        | HEXTORAW('01');HEXTORAW('0102');HEXTORAW('FF')
        DATE          | DATE '2020-01-01';TIMESTAMP '2020-01-01 00:00:01'
        TIMESTAMP     | TIMESTAMP '2020-01-01 00:00:00';TIMESTAMP '2020-01-01 00:00:00.000001'
        """)
    void chunksOfOneRowMissNoKey(String type, String keys) throws Exception {
        pipeline.chunkRows = 1;
        pipeline.replicate(
                "t",
                "k " + type + ", n INT, PRIMARY KEY (k, n)",
                Arrays.stream(keys.split(";"))
                        .flatMap(key -> Stream.of(key + ", 1", key + ", 2"))
                        .toArray(String[]::new));
        assertFollowed("t");
    }

    @Test
    void aTableWithoutAKeyKeepsItsEqualRows() throws Exception {
        pipeline.replicate("t", "a INT, v VARCHAR2(9)", "1, 'x'", "1, 'x'", "2, 'y'", "3, NULL");
        pipeline.repeatsBatches = true;
        pipeline.commit(
                "UPDATE $t SET a = 5 WHERE a < 3", "INSERT INTO $t VALUES (5, 'x')", "DELETE FROM $t WHERE v = 'y'");
        assertFollowed("t");
    }

    @Test
    void interleavedTransactionsArriveInTheOrderOfTheirCommitsAndARollbackNever() throws Exception {
        replicateSmallTable();
        try (Session first = oracle.begin();
                Session second = oracle.begin()) {
            pipeline.run(first, "INSERT INTO $t VALUES (3, 'first')");
            pipeline.run(second, "INSERT INTO $t VALUES (4, 'never')");
            pipeline.commit("UPDATE $t SET v = 'early' WHERE id = 1");
            pipeline.run(first, "UPDATE $t SET v = 'late' WHERE id = 1");
            assertFollowed("t");
            pipeline.run(second, "ROLLBACK");
            pipeline.run(first, "COMMIT");
        }
        assertFollowed("t");
        assertThat(pipeline.query("SELECT v FROM $.t ORDER BY id")).containsExactly("late", "two", "first");
    }

    /** A small transaction's redo may reach the log only at its commit, and then has SCNs that the reader has passed. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void redoThatIsWrittenLateIsNotMissed(boolean restarts) throws Exception {
        pipeline.replicate("t", "v INT", "0");
        try (Session late = oracle.begin()) {
            pipeline.run(late, "INSERT INTO $t VALUES (1)");
            pipeline.commit("INSERT INTO $t VALUES (2)");
            pipeline.catchUp(List.of(t));
            if (restarts) {
                pipeline.restart();
            }
            pipeline.run(late, "COMMIT");
        }
        assertFollowed("t");
    }

    @Test
    void aTransactionThatWasOpenBeforeItsTableWasListedArrivesWhole() throws Exception {
        pipeline.regex = pipeline.database + "\\.t";
        replicateSmallTable();
        oracle.create(pipeline.table("u"), "id INT PRIMARY KEY");
        try (Session early = oracle.begin()) {
            pipeline.run(early, "INSERT INTO $u VALUES (1)");
            oracle.executeInRoot("ALTER SYSTEM SWITCH LOGFILE");
            pipeline.assertCopied("t");
            pipeline.regex = pipeline.database + "\\..*";
            pipeline.assertCopied("u");
            pipeline.run(early, "INSERT INTO $u VALUES (2)", "COMMIT");
        }
        assertFollowed("u");
    }

    @Test
    void aTransactionThatWasOpenBeforeTheFirstStartArrivesWhole() throws Exception {
        oracle.create(t, "id INT PRIMARY KEY");
        try (Session early = oracle.begin()) {
            pipeline.run(early, "INSERT INTO $t VALUES (1)");
            oracle.executeInRoot("ALTER SYSTEM SWITCH LOGFILE");
            pipeline.assertCopied("t");
            pipeline.run(early, "COMMIT");
        }
        assertFollowed("t");
    }

    /** Traps: a statement that breaks a constraint is logged, and an undo row has no key. The small buffer spills. */
    @ParameterizedTest
    @ValueSource(longs = {200, 1 << 20})
    void rollbacksToSavepointsAndFailedStatementsLeaveNoTrace(long bufferBytes) throws Exception {
        pipeline.bufferBytes = bufferBytes;
        replicateSmallTable();
        try (Session session = oracle.begin()) {
            pipeline.run(
                    session,
                    "INSERT INTO $t SELECT id + 2, v FROM $t",
                    "UPDATE $t SET v = 'kept' WHERE id = 1",
                    "SAVEPOINT a",
                    "UPDATE $t SET v = 'undone'",
                    "DELETE FROM $t WHERE id = 2",
                    "INSERT INTO $t VALUES (9, 'undone')",
                    "ROLLBACK TO a");
            assertThatThrownBy(() -> pipeline.run(session, "INSERT INTO $t VALUES (1, 'duplicate')"))
                    .hasMessageContaining("ORA-00001");
            pipeline.run(session, "COMMIT");
        }
        assertFollowed("t");
        assertThat(pipeline.query("SELECT v FROM $.t ORDER BY id")).containsExactly("kept", "two", "one", "two");
    }

    /** Trap: with LOBs, the first rows of a change have no row id. */
    @Test
    void theRollbackOfALargeValueCancelsAllItsRows() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, c CLOB", "1, 'one'");
        pipeline.transact(
                "INSERT INTO $t VALUES (2, 'two')",
                "SAVEPOINT a",
                "INSERT INTO $t VALUES (3, RPAD('x', 3000, 'x'))",
                "UPDATE $t SET c = 'undone'",
                "ROLLBACK TO a");
        assertFollowed("t");
        assertThat(pipeline.query("SELECT c FROM $.t ORDER BY id")).containsExactly("one", "two");
    }

    /** Trap: the rows of a bulk delete share their position in the log. */
    @Test
    void aBulkDeleteAndInsertKeepTheirOrder() throws Exception {
        pipeline.replicate(
                "t",
                "id INT PRIMARY KEY, v INT",
                IntStream.range(0, 300).mapToObj(id -> id + ", 0").toArray(String[]::new));
        pipeline.transact("UPDATE $t SET v = 1", "DELETE FROM $t WHERE id > 0", "INSERT INTO $t SELECT 5, 2 FROM $t");
        assertFollowed("t");
    }

    @Test
    void columnsThatAreAddedRenamedWidenedAndDroppedAreFollowedInPlace() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, gone INT, n NUMBER(5)", "1, 1, 1");
        int row = 1;
        for (String clause : List.of(
                "ADD (w VARCHAR2(9), x DATE)",
                "RENAME COLUMN w TO y",
                "MODIFY (n NUMBER(15))",
                "DROP COLUMN gone",
                "SET UNUSED (x)",
                "PCTFREE 20")) {
            pipeline.commit("ALTER TABLE $t " + clause, "INSERT INTO $t (id, n) VALUES (" + ++row + ", 2)");
            assertFollowed("t");
        }
    }

    @Test
    void redoFromBeforeDdlCostsASnapshot() throws Exception {
        replicateSmallTable();
        pipeline.commit("UPDATE $t SET v = 'unread'", "ALTER TABLE $t DROP COLUMN v", "ALTER TABLE $t ADD (v INT)");
        pipeline.runUntil(() -> pipeline.snapshots("t") == 2);
        pipeline.assertCopied("t");
    }

    @Test
    void aColumnWithADefaultGetsItsValues() throws Exception {
        replicateSmallTable();
        pipeline.commit("ALTER TABLE $t ADD (w INT DEFAULT 7)");
        pipeline.assertCopied("t");
        assertThat(pipeline.query("SELECT sum(w) FROM $.t")).containsExactly("14");
    }

    @Test
    void aTruncateDeletesTheRows() throws Exception {
        replicateSmallTable();
        pipeline.commit("TRUNCATE TABLE $t", "INSERT INTO $t VALUES (2, 'again')");
        assertFollowed("t");
    }

    @Test
    void aPartitionedTableIsFollowedAndLoadedAgainWhenAPartitionLosesItsRows() throws Exception {
        pipeline.commit(
                "CREATE TABLE $t (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (MAXVALUE))");
        oracle.prepare(t);
        pipeline.assertCopied("t");
        pipeline.commit("INSERT INTO $t VALUES (1)");
        assertFollowed("t");

        pipeline.commit("ALTER TABLE $t TRUNCATE PARTITION p UPDATE INDEXES");
        assertLoadedAgain("t", "may have changed its rows");
    }

    @Test
    void aVirtualColumnIsLeftOutAndNamed() throws Exception {
        oracle.create(t, "id INT PRIMARY KEY, twice NUMBER GENERATED ALWAYS AS (id * 2) VIRTUAL, v INT");
        pipeline.catchUp(List.of(t));
        pipeline.commit("INSERT INTO $t (id, v) VALUES (1, 1)", "UPDATE $t SET v = 2");
        assertFollowed("t");
        assertThat(pipeline.viewState("t")).contains("the virtual columns TWICE");
    }

    /** Trap: LogMiner ignores a table with a name of more than 30 characters. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        t                               | (id INT PRIMARY KEY, f BFILE)                           | its column F has the type BFILE
        t                               | (id INT PRIMARY KEY, l LONG)                            | its column L has the type LONG
        t                               | (id INT PRIMARY KEY) ORGANIZATION INDEX                 | index-organized
        t                               | (id INT PRIMARY KEY, a234567890123456789012345678901 INT) | more than 30 characters
        a234567890123456789012345678901 | (id INT PRIMARY KEY)                                    | more than 30 characters
        t                               | (id INT, c CLOB)                                        | it has no key
        t                               | (k TIMESTAMP(9) PRIMARY KEY)                            | cannot be part of a key
        """)
    void whatIsNotSupportedIsRefusedByNameBeforeAnyDataMoves(String table, String definition, String reason)
            throws Exception {
        pipeline.commit("CREATE TABLE $" + table + " " + definition);
        oracle.prepare(pipeline.table(table));

        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains(reason));
        pipeline.runUntilTable(table, reason);
        assertThat(pipeline.tablesLike(table)).isEmpty();
    }

    @Test
    void theFirstLoadIsFollowedByAComparison() throws Exception {
        pipeline.comparesFirstLoads = true;
        replicateSmallTable();
        assertThat(pipeline.reports).anyMatch(report -> report.contains("2 compared, 0 missing, 0 changed, 0 extra"));
    }
}
