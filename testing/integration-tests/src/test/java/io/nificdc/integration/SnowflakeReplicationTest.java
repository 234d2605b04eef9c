package io.nificdc.integration;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.MySqlTestBase;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.engine.runtime.ReaderHeartbeat;
import io.nificdc.standin.Settings;
import io.nificdc.testkit.destination.StandInRequests;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real MySQL into the stand-in. */
class SnowflakeReplicationTest extends MySqlTestBase {
    /** MySQL's type, a value, and the type in a standard table, in Iceberg version 3 and in version 2. */
    private static final List<String[]> TYPES =
            """
            TINYINT            | -128                         | NUMBER(38,0)       | int           | int
            TINYINT UNSIGNED   | 255                          | NUMBER(38,0)       | int           | int
            SMALLINT           | -32768                       | NUMBER(38,0)       | int           | int
            SMALLINT UNSIGNED  | 65535                        | NUMBER(38,0)       | int           | int
            MEDIUMINT          | -8388608                     | NUMBER(38,0)       | int           | int
            MEDIUMINT UNSIGNED | 16777215                     | NUMBER(38,0)       | int           | int
            INT                | -2147483648                  | NUMBER(38,0)       | int           | int
            INT UNSIGNED       | 4294967295                   | NUMBER(38,0)       | long          | long
            BIGINT             | -9223372036854775808         | NUMBER(38,0)       | long          | long
            BIGINT UNSIGNED    | 18446744073709551615         | NUMBER(38,0)       | decimal(20,0) | decimal(20,0)
            YEAR               | 2155                         | NUMBER(38,0)       | int           | int
            FLOAT              | -0.1                         | FLOAT              | double        | double
            FLOAT UNSIGNED     | 0.1                          | FLOAT              | double        | double
            DOUBLE             | -1e-300                      | FLOAT              | double        | double
            DOUBLE UNSIGNED    | 1e300                        | FLOAT              | double        | double
            DECIMAL(20,0)      | 99999999999999999999         | NUMBER(20,0)       | decimal(20,0) | decimal(20,0)
            DECIMAL(38,10)     | -1.0000000001                | NUMBER(38,10)      | decimal(38,10)| decimal(38,10)
            DECIMAL(39,10)     | 1.0000000001                 | VARCHAR(134217728) | string        | string
            BOOLEAN            | TRUE                         | NUMBER(38,0)       | int           | int
            DATE               | '1000-01-01'                 | DATE               | date          | date
            TIME(6)            | '23:59:59.999999'            | TIME(9)            | time          | time
            DATETIME(6)        | '9999-12-31 23:59:59.999999' | TIMESTAMP_NTZ(9)   | timestamp     | timestamp
            TIMESTAMP(6)       | '2030-01-01 00:00:00.000001' | TIMESTAMP_TZ(9)    | timestamptz   | timestamptz
            CHAR(5)            | 'größe'                      | VARCHAR(134217728) | string        | string
            VARCHAR(5)         | ''                           | VARCHAR(134217728) | string        | string
            TINYTEXT           | 'a'                          | VARCHAR(134217728) | string        | string
            TEXT               | 'b'                          | VARCHAR(134217728) | string        | string
            MEDIUMTEXT         | 'c'                          | VARCHAR(134217728) | string        | string
            LONGTEXT           | 'd'                          | VARCHAR(134217728) | string        | string
            ENUM('a','b')      | 'b'                          | VARCHAR(134217728) | string        | string
            SET('a','b')       | 'a,b'                        | VARCHAR(134217728) | string        | string
            BIT(12)            | 2748                         | VARCHAR(134217728) | string        | string
            BINARY(3)          | X'FF'                        | BINARY(67108864)   | binary        | binary
            VARBINARY(3)       | X'00FF'                      | BINARY(67108864)   | binary        | binary
            TINYBLOB           | X'01'                        | BINARY(67108864)   | binary        | binary
            BLOB               | X'02'                        | BINARY(67108864)   | binary        | binary
            MEDIUMBLOB         | X'03'                        | BINARY(67108864)   | binary        | binary
            LONGBLOB           | X''                          | BINARY(67108864)   | binary        | binary
            JSON               | '{"a": [1, null]}'           | VARIANT            | variant       | string
            GEOMETRY           | POINT(1, 2)                  | VARCHAR(134217728) | string        | string
            POINT              | POINT(3, 4)                  | VARCHAR(134217728) | string        | string
            """.lines().map(line -> line.split(" *\\| *")).toList();

    @BeforeEach
    void startStandIn() throws Exception {
        into(0);
    }

    private void into(int icebergVersion) throws Exception {
        intoStandIn(IngestionMethod.AUTOMATIC, icebergVersion);
    }

    /** The types of a table's columns, in Iceberg's words if it has them. */
    private Map<String, String> types(String table) throws Exception {
        try (Session session = pipeline.copy.open()) {
            return session
                    .query(
                            "DESCRIBE TABLE " + pipeline.copy.table(pipeline.table(table)),
                            row -> Map.entry(
                                    row.getString("name"),
                                    StringUtils.firstNonEmpty(
                                            row.getString("source iceberg type"), row.getString("type"))))
                    .stream()
                    .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
    }

    private void inSnowflake(String sql) throws Exception {
        try (Session session = pipeline.copy.open()) {
            session.execute(sql.replace("$t", pipeline.copy.table(pipeline.table("t"))));
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 2", "3, 3", "2, 4"})
    void everyTypeBecomesWhatTheManualSays(int version, int cell) throws Exception {
        into(version);
        String values = TYPES.stream().map(type -> type[1]).collect(joining(", "));
        pipeline.execute(TYPES.stream()
                        .map(type -> "`" + type[0] + "` " + type[0])
                        .collect(joining(", ", "CREATE TABLE t (id INT PRIMARY KEY, ", ");"))
                + "INSERT INTO t VALUES (1, " + values + ")");
        pipeline.catchUp(List.of(pipeline.table("t")));

        pipeline.execute("INSERT INTO t VALUES (2, " + values + "); INSERT INTO t (id) VALUES (3)");

        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
        assertThat(types("t")).containsAllEntriesOf(TYPES.stream().collect(toMap(type -> type[0], type -> type[cell])));
    }

    @Test
    void icebergPromotesInPlaceAndOtherwiseKeepsTheOldColumn() throws Exception {
        into(3);
        pipeline.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, i INT, f FLOAT, d DECIMAL(5,2), u BIGINT, n INT); INSERT INTO t VALUES (1, 2, 3, 4, 5, 6)");
        pipeline.assertCopied();

        pipeline.execute(
                "ALTER TABLE t MODIFY i BIGINT, MODIFY f DOUBLE, MODIFY d DECIMAL(9,2), MODIFY u BIGINT UNSIGNED, MODIFY n DECIMAL(10,0);"
                        + "INSERT INTO t VALUES (2, 1 << 40, 1e300, 1234567.89, ~0, 9999999999)");

        pipeline.assertCopied();
        assertThat(types("t"))
                .hasSize(11)
                .containsAllEntriesOf(Map.of(
                        "i",
                        "long",
                        "f",
                        "double",
                        "d",
                        "decimal(9,2)",
                        "u",
                        "decimal(20,0)",
                        "u__SNOWFLAKE_DELETED",
                        "long",
                        "n",
                        "decimal(10,0)",
                        "n__SNOWFLAKE_DELETED",
                        "int"));
    }

    @ParameterizedTest
    @CsvSource({"0, 2, DROP SCHEMA IF EXISTS", "2, 3, DROP TABLE IF EXISTS"})
    void aChangedFormatIsRefusedAndTheFourStepsSwitchIt(int from, int to, String drop) throws Exception {
        into(from);
        replicateSmallTable();
        into(to);
        pipeline.execute("UPDATE t SET v = 0");
        pipeline.runUntil(() -> pipeline.troubles.size() > 2);
        assertThat(pipeline.troubles)
                .allSatisfy(trouble ->
                        assertThat(trouble).contains("now ask for ICEBERG version " + to, "1. Stop", "4. Import"));

        pipeline.clearState();
        pipeline.troubles.clear();
        pipeline.runUntil(() -> !pipeline.troubles.isEmpty());
        assertThat(pipeline.troubles.getFirst()).contains("drop the replicated tables");
        pipeline.clearState();
        inSnowflake(drop + (drop.contains("SCHEMA") ? " REPLICA." + Quotes.name(pipeline.database) : " $t"));

        pipeline.assertCopied();
        assertThat(types("t")).containsEntry("v", "int");
        assertThat(standIn.tables().keySet())
                .filteredOn(table -> table.name().contains("JOURNAL"))
                .hasSize(1);
    }

    @Test
    void aTableThatWaitsForItsPolicySaysWhyAndHoldsNoOtherUp() throws Exception {
        pipeline.execute("CREATE TABLE other (id INT PRIMARY KEY)");
        replicateSmallTable();
        standIn.settings.maskingPolicies.putAll(Map.of(
                "NUMBERS",
                new Settings.MaskingPolicy("NUMBER", false),
                "TEXTS",
                new Settings.MaskingPolicy("VARCHAR", false)));
        inSnowflake("ALTER TABLE $t ALTER COLUMN \"v\" SET MASKING POLICY NUMBERS");

        pipeline.execute("ALTER TABLE t MODIFY v TEXT");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("cannot get its masking policy NUMBERS"));
        pipeline.execute("INSERT INTO other VALUES (1); UPDATE t SET v = 'secret'");
        pipeline.assertCopied("other");
        assertThat(pipeline.viewState("t")).startsWith("SNAPSHOT_REPLICATION").contains("as of");

        inSnowflake("ALTER TABLE $t ALTER COLUMN \"v__SNOWFLAKE_NEW\" SET MASKING POLICY TEXTS");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isEqualTo(2);
    }

    /** Runs until a change is in its journal, which the reader's checkpoint shows. */
    private void change() throws Exception {
        pipeline.execute("UPDATE t SET v = v + 1");
        pipeline.runUntil(() -> pipeline.state().checkpoint().label().equals(pipeline.mysql.logEnd()));
    }

    private void skipToMinute(int minute) {
        Instant hour = pipeline.now().truncatedTo(ChronoUnit.HOURS).plus(Duration.ofMinutes(minute));
        pipeline.skip(
                Duration.between(pipeline.now(), hour.isAfter(pipeline.now()) ? hour : hour.plus(Duration.ofHours(1))));
        // The source would have sent heartbeats meanwhile, and a silent one is a condition that wakes the warehouse.
        pipeline.health().noteReaderHeartbeat(new ReaderHeartbeat(pipeline.now(), null));
    }

    private void startHourly() throws Exception {
        skipToMinute(5);
        pipeline.cron = "* 0 * * * ?";
        replicateSmallTable();
        pipeline.catchUp(List.of(pipeline.table("t")));
        pipeline.merges.clear();
    }

    @Test
    void anHourlyCronWakesTheWarehouseOnceAnHourAndNotAtAllWithoutChanges() throws Exception {
        startHourly();
        int before = standIn.wakeUps();
        for (int hour = 1; hour <= 3; hour++) {
            for (int minute : List.of(20, 40, 0)) {
                skipToMinute(minute);
                change();
            }
            change();
            pipeline.catchUp(List.of(pipeline.table("t")));
            skipToMinute(2);
            pipeline.runUntil(() -> true);
            assertThat(standIn.wakeUps() - before).isEqualTo(hour);
        }

        List<String> sent = StandInRequests.recorded(standIn);
        for (int minute : List.of(30, 0, 30, 0)) {
            skipToMinute(minute);
            pipeline.mysql.execute("CREATE DATABASE bystander; DROP DATABASE bystander");
            pipeline.catchUp(List.of(pipeline.table("t")));
        }
        assertThat(StandInRequests.statements(sent)).isEmpty();
    }

    @Test
    void idleTablesCostAMergeNoStatement() throws Exception {
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10)");
        int alone = statementsForOneChange().size();
        for (int i = 0; i < 3; i++) {
            pipeline.execute("CREATE TABLE idle" + i + " (id INT PRIMARY KEY); INSERT INTO idle" + i + " VALUES (1)");
        }

        assertThat(statementsForOneChange())
                .hasSize(alone)
                .anyMatch(sql -> sql.startsWith("MERGE"))
                .noneMatch(sql -> sql.contains("idle"));
    }

    private List<String> statementsForOneChange() throws Exception {
        pipeline.catchUp(pipeline.allTables());
        List<String> sent = StandInRequests.recorded(standIn);
        pipeline.execute("UPDATE t SET v = v + 1");
        pipeline.catchUp(pipeline.allTables());
        return StandInRequests.statements(sent);
    }

    @Test
    void aWindowThatIsMissedDuringDowntimeRunsOnce() throws Exception {
        startHourly();
        pipeline.restart();
        skipToMinute(30);
        change();
        pipeline.skip(Duration.ofMinutes(1));
        change();
        assertThat(pipeline.merges).as("no window was missed").isEmpty();

        pipeline.restart();
        pipeline.skip(Duration.ofHours(3));
        change();
        pipeline.skip(Duration.ofMinutes(1));
        pipeline.catchUp(List.of(pipeline.table("t")));
        pipeline.restart();
        change();
        pipeline.skip(Duration.ofMinutes(1));
        change();

        assertThat(pipeline.merges).hasSize(1);
    }
}
