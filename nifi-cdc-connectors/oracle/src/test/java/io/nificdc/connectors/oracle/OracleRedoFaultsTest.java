package io.nificdc.connectors.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.oraclestandin.Faults;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Odd rows from LogMiner, on which other tools have lost or invented changes. */
class OracleRedoFaultsTest extends OracleTestBase {
    private Faults faults;

    @BeforeEach
    void findFaults() {
        faults = oracle.standIn().faults;
    }

    private static Map<String, Object> with(Map<String, Object> row, Map<String, Object> changes) {
        Map<String, Object> changed = new HashMap<>(row);
        changed.putAll(changes);
        return changed;
    }

    private void replace(int operation, Function<Map<String, Object>, List<Map<String, Object>>> rows) {
        faults.minedRows = row -> row.get("OPERATION_CODE").equals(operation) ? rows.apply(row) : List.of(row);
    }

    private void rewrite(int operation, UnaryOperator<String> sql) {
        replace(operation, row -> List.of(with(row, Map.of("SQL_REDO", sql.apply((String) row.get("SQL_REDO"))))));
    }

    @Test
    void anAliasAndAHiddenColumnChangeNothing() throws Exception {
        replicateSmallTable();
        rewrite(
                3,
                sql -> sql.replace(" set ", " a set \"SYS_NC00003$\" = HEXTORAW('01'), ")
                        .replaceAll("\"(ID|V)\"", "a.$0"));
        pipeline.commit("UPDATE $t SET v = 'new'");
        assertFollowed("t");
    }

    @Test
    void nationalTextInPartsKeepsItsBars() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, v NVARCHAR2(20)", "1, NULL");
        rewrite(3, sql -> sql.replace("\\0412", "\\0412') || UNISTR('"));
        pipeline.commit("UPDATE $t SET v = 'В || В'') || '");
        assertFollowed("t");
    }

    @Test
    void anExtendedStringIsLookedUpBecauseItsQuotesAreNotEscaped() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, v VARCHAR2(8000), w INT", "1, 'one', 1", "2, 'two', 2");
        pipeline.commit(
                "UPDATE $t SET v = 'a'', \"W\" = ''9' WHERE id = 1",
                "INSERT INTO $t VALUES (3, RPAD('l''eau', 3000, 'x'), 3)",
                "UPDATE $t SET id = id + 1",
                "DELETE FROM $t WHERE id = 3");
        assertFollowed("t");
    }

    @Test
    void aRowIdThatLeadsToNoRowIsFollowedByARepair() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, v VARCHAR2(8000)", "1, 'one'");
        replace(3, row -> List.of(with(row, Map.of("ROW_ID", "AAAAABAABAAAAABZZZ"))));
        pipeline.commit("UPDATE $t SET v = 'new'");
        pipeline.assertCopied("t");
        assertThat(pipeline.reports).anyMatch(report -> report.contains("1 repaired"));
    }

    @Test
    void anUpdateWithoutAConditionFailsItsTableAndNamesTheLogging() throws Exception {
        replicateSmallTable();
        rewrite(3, sql -> sql.replaceFirst(" where .*", ";"));
        pipeline.commit("UPDATE $t SET v = 'new'");
        pipeline.runUntilTable("t", "FAILED");
        assertThat(pipeline.viewState("t")).contains("ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS");
        assertThat(pipeline.query("SELECT v FROM $.t ORDER BY id")).containsExactly("one", "two");
    }

    @Test
    void aDateInTheYearZeroIsTheSameFromAScanAndFromTheLog() throws Exception {
        String insert = "INSERT INTO $t VALUES (%d, TO_DATE('0000-01-01 00:00:00', 'SYYYY-MM-DD HH24:MI:SS'))";
        oracle.create(t, "id INT PRIMARY KEY, d DATE");
        pipeline.commit(insert.formatted(1));
        pipeline.catchUp(List.of(t));
        pipeline.commit(insert.formatted(2));
        pipeline.catchUp(List.of(t));

        assertThat(pipeline.query("SELECT id FROM $.t WHERE d IS NULL ORDER BY id"))
                .containsExactly("1", "2");
        assertThat(pipeline.viewState("t")).contains("2 values of D");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        255 | 0 |                             | Unsupported                                            | LogMiner marks it as unsupported
        3   | 2 | Dictionary Version Mismatch | update "S"."T" set "COL 1" = HEXTORAW('01');           | LogMiner cannot decode it
        3   | 0 |                             | update "S"."T" set "V" = 'secret' 'x' where "ID" = '1' | expected the end
        3   | 0 |                             | update "S"."T" set "V" = NULL where "ID" = 'secret'    | a number has an unknown form
        3   | 0 |                             | update "S"."T" set "V" = F('secret') where "ID" = '1' and "V" = 'one' | not in the form of its column's type
        77  | 0 |                             | secret                                                 | the operation 77 is unknown
        """)
    void redoThatIsNotUnderstoodCostsASnapshotAndIsNeverSkippedOrQuoted(
            int operation, int status, String info, String sql, String reason) throws Exception {
        replicateSmallTable();
        replace(
                3,
                row -> List.of(with(
                        row,
                        Map.of(
                                "OPERATION_CODE",
                                operation,
                                "STATUS",
                                status,
                                "INFO",
                                Objects.toString(info, ""),
                                "SQL_REDO",
                                sql))));
        pipeline.commit("UPDATE $t SET v = 'new'");

        assertLoadedAgain("t", reason);
        assertThat(pipeline.reports + " " + pipeline.stored()).doesNotContain("secret");
    }

    @Test
    void redoThatIsNotUnderstoodAndIsRolledBackCostsNothing() throws Exception {
        replicateSmallTable();
        rewrite(3, sql -> "nonsense");
        pipeline.transact("UPDATE $t SET v = 'new'", "ROLLBACK");
        assertFollowed("t");
    }

    @Test
    void anUndoThatMatchesNoChangeCostsASnapshot() throws Exception {
        replicateSmallTable();
        replace(2, row -> List.of(with(row, Map.of("ROW_ID", "AAAS0zAAAAAAAAAZZZ"))));
        pipeline.transact("SAVEPOINT a", "INSERT INTO $t VALUES (3, 'undone')", "ROLLBACK TO a");
        assertLoadedAgain("t", "a rollback matches no change");
    }

    @Test
    void aTransactionThatSpansFilesIsWholeThoughItsIdLosesItsSecondHalf() throws Exception {
        replicateSmallTable();
        try (Session session = oracle.begin()) {
            for (int id = 3; id < 8; id++) {
                pipeline.run(session, "INSERT INTO $t VALUES (" + id + ", 'new')");
                oracle.standIn().log.switchFile(0);
                pipeline.catchUp(List.of(t));
            }
            pipeline.run(session, "COMMIT");
        }
        assertFollowed("t");
    }

    @Test
    void anEmptyCommitOfThreadZeroIsNoSecondThread() throws Exception {
        replicateSmallTable();
        replace(7, row -> List.of(with(row, Map.of("THREAD#", 0, "XID", new byte[8])), row));
        pipeline.commit("UPDATE $t SET v = 'new'");
        assertFollowed("t");
        assertThat(pipeline.troubles).isEmpty();
    }

    @Test
    void aMarkerOfGoldenGateDoesNotHoldTheResumePointBack() throws Exception {
        replicateSmallTable();
        Map<String, Object> other = Map.of("XID", HexFormat.of().parseHex("7700000100000001"));
        replace(6, row -> List.of(with(row, other), with(with(row, other), Map.of("OPERATION_CODE", 27)), row));
        pipeline.commit("UPDATE $t SET v = 'new'");
        long afterwards = oracle.currentScn();
        oracle.standIn().log.switchFile(0);
        assertFollowed("t");
        assertThat(pipeline.state().checkpoint().resumeOffset()).isGreaterThanOrEqualTo(afterwards);
    }

    @Test
    void transactionsThatShareTheirScnAreAllApplied() throws Exception {
        replicateSmallTable();
        faults.isQuiet = true;
        oracle.currentScn();
        faults.keepsScn = true;
        pipeline.commit(
                "UPDATE $t SET v = 'first'",
                "UPDATE $t SET v = 'second' WHERE id = 1",
                "INSERT INTO $t VALUES (3, 'third')");
        faults.keepsScn = false;
        faults.isQuiet = false;
        assertFollowed("t");
    }

    @Test
    void aLargeValueWhoseUndoIsGoneCostsASnapshot() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, c CLOB", "1, 'one'");
        pipeline.commit("UPDATE $t SET c = 'new'");
        faults.oldestUndo = oracle.currentScn();
        assertLoadedAgain("t", "can no longer be read");
    }

    @Test
    void aTableThatLosesItsLoggingWaitsAndNamesTheStatement() throws Exception {
        replicateSmallTable();
        pipeline.commit("ALTER TABLE $t DROP SUPPLEMENTAL LOG DATA (ALL) COLUMNS", "UPDATE $t SET v = 'new'");
        pipeline.runUntilTable("t", "ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS");
        oracle.prepare(t);
        pipeline.assertCopied("t");
    }

    @Test
    void anExcludedColumnIsNotEvenDecoded() throws Exception {
        pipeline.configure("[]", "[{schema: '$', table: 't', excluded: ['V']}]");
        oracle.create(t, "id INT PRIMARY KEY, v VARCHAR2(9)");
        pipeline.catchUp(List.of(t));
        rewrite(1, sql -> sql.replace("'secret'", "UNKNOWN('secret')"));
        pipeline.commit("INSERT INTO $t VALUES (1, 'secret')");
        pipeline.catchUp(List.of(t));

        assertThat(pipeline.query("SELECT id FROM $.t")).containsExactly("1");
        assertThat(pipeline.snapshots("t")).isOne();
    }

    /** These are the rows that a peer records for Oracle Database Free, where no row of the change has a row id. */
    @Test
    void aLobIsFoundWhenOnlyItsWritesNameItsRow() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, c CLOB", "1, 'one'", "2, 'two'");
        AtomicReference<Object> locator = new AtomicReference<>();
        faults.minedRows = row -> switch ((Integer) row.get("OPERATION_CODE")) {
            case 0 -> List.of();
            case 9 -> {
                locator.set(row.get("SQL_REDO"));
                yield List.of(with(row, Map.of("STATUS", 0, "SQL_REDO", "")));
            }
            case 10 ->
                List.of(with(
                        row,
                        Map.of(
                                "INFO",
                                "LOB sql_redo not re-executable",
                                "SQL_REDO",
                                locator.get() + "" + row.get("SQL_REDO"))));
            default -> List.of(row);
        };
        pipeline.commit("UPDATE $t SET c = RPAD('x', 2500, 'x')");
        assertFollowed("t");
    }

    @Test
    void aWriteToALobWhoseRowIsNeverNamedCostsASnapshot() throws Exception {
        pipeline.replicate("t", "id INT PRIMARY KEY, c CLOB", "1, 'one'");
        rewrite(9, sql -> "");
        pipeline.commit("UPDATE $t SET c = RPAD('x', 2500, 'x')");
        assertLoadedAgain("t", "cannot be used");
    }

    @Test
    void aTransactionWithoutItsStartIsFollowedByARepair() throws Exception {
        replicateSmallTable();
        faults.minedRows = row -> Set.of(6, 2).contains(row.get("OPERATION_CODE")) ? List.of() : List.of(row);
        pipeline.transact("DELETE FROM $t WHERE id = 1", "UPDATE $t SET v = 'new'");
        pipeline.assertCopied("t");
        assertThat(pipeline.reports).anyMatch(report -> report.contains("1 repaired"));
    }

    @Test
    void aTransactionWithoutAnEndCostsASnapshot() throws Exception {
        replicateSmallTable();
        AtomicLong lost = new AtomicLong();
        replace(
                7,
                row -> lost.compareAndSet(0, (Long) row.get("SCN"))
                                || row.get("SCN").equals(lost.get())
                        ? List.of()
                        : List.of(row));
        pipeline.commit("DELETE FROM $t WHERE id = 1", "UPDATE $t SET v = 'new'");
        assertLoadedAgain("t", "no end for one of its transactions");
    }

    @Test
    void aChangeWithoutATransactionCostsASnapshot() throws Exception {
        replicateSmallTable();
        replace(3, row -> List.of(with(row, Map.of("XID", new byte[8]))));
        pipeline.commit("UPDATE $t SET v = 'new'");
        assertLoadedAgain("t", "belongs to no transaction");
    }

    @Test
    void aCommitThatComesAfterLaterOnesCostsASnapshot() throws Exception {
        replicateSmallTable();
        replace(7, row -> List.of(with(row, Map.of("SCN", (Long) row.get("SCN") + 1, "OPERATION_CODE", 27)), row));
        pipeline.commit("UPDATE $t SET v = 'new'");
        assertLoadedAgain("t", "only after later ones");
    }

    @Test
    void aTruncateThatCascadesIsFollowedByARepairOfTheOtherTables() throws Exception {
        replicateSmallTable();
        pipeline.replicate("child", "id INT PRIMARY KEY", "1");
        pipeline.commit("TRUNCATE TABLE $t CASCADE");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT _SNOWFLAKE_DELETED FROM $.child")).containsExactly("true");
    }

    @ParameterizedTest
    @CsvSource({
        "ALTER DATABASE DROP SUPPLEMENTAL LOG DATA, ALTER DATABASE ADD SUPPLEMENTAL LOG DATA",
        "ALTER DATABASE NO FORCE LOGGING, ALTER DATABASE FORCE LOGGING",
        "ALTER TABLE $t DISABLE PRIMARY KEY, ALTER TABLE $t ENABLE PRIMARY KEY"
    })
    void whatIsTurnedOffAndOnAgainWhileNothingReadsIsFollowedByARepair(String off, String on) throws Exception {
        replicateSmallTable();
        replace(3, row -> List.of());
        pipeline.commit(off, "UPDATE $t SET v = 'unlogged'", on);
        pipeline.assertCopied("t");
        assertThat(pipeline.reports).anyMatch(report -> report.contains("2 repaired"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NOLOGGING", "PARTITION BY HASH (id)"})
    void aTableThatReliesOnForcedLoggingStopsWhenThatEnds(String kind) throws Exception {
        pipeline.commit("CREATE TABLE $t (id INT PRIMARY KEY) " + kind);
        oracle.prepare(t);
        pipeline.catchUp(List.of(t));
        oracle.executeInRoot("ALTER DATABASE NO FORCE LOGGING");
        pipeline.runUntilTable("t", "leave no redo");
        assertThat(pipeline.viewState("t")).startsWith("NEW");
    }

    @Test
    void aDroppedSchemaLosesItsRows() throws Exception {
        pipeline.names = t.toString();
        replicateSmallTable();
        oracle.execute("DROP USER \"" + t.schema() + "\" CASCADE");
        pipeline.catchUp(List.of());
        assertThat(pipeline.query("SELECT _SNOWFLAKE_DELETED FROM $.t")).containsExactly("true", "true");
    }
}
