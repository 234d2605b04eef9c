package io.nificdc.connectors.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.engine.state.ScanProgress;
import io.nificdc.servers.mysql.LocalMySql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest extends MySqlTestBase {
    @Test
    void eachTypeHasItsStatedTypeAndValueOnBothPaths() throws Exception {
        List<String[]> columns = """
                TINYINT UNSIGNED | 255 | INTEGER 255
                BOOL | TRUE | INTEGER 1
                SMALLINT | -32768 | INTEGER -32768
                MEDIUMINT UNSIGNED | 16777215 | INTEGER 16777215
                INT | -2147483648 | INTEGER -2147483648
                INT UNSIGNED | 4294967295 | BIGINT 4294967295
                BIGINT | -9223372036854775808 | BIGINT -9223372036854775808
                BIGINT UNSIGNED | 18446744073709551615 | DECIMAL(20,0) 18446744073709551615
                YEAR | 2155 | INTEGER 2155
                YEAR | 0 | INTEGER 0
                FLOAT | 0.1 | DOUBLE 0.10000000149011612
                DOUBLE UNSIGNED | 1e300 | DOUBLE 1e+300
                DECIMAL(38,2) | -0.5 | DECIMAL(38,2) -0.50
                DECIMAL(40,2) | -0.5 | VARCHAR -0.50
                DECIMAL(6,2) ZEROFILL | 1.5 | DECIMAL(6,2) 1.50
                DATE | '1582-10-10' | DATE 1582-10-10
                DATE | '0000-01-01' | DATE NULL
                TIME(3) | '23:59:59.999' | TIME 23:59:59.999
                TIME | '24:00:00' | VARCHAR 24:00:00
                DATETIME(6) | '0001-01-01 00:00:00.000001' | TIMESTAMP 0001-01-01 00:00:00.000001
                TIMESTAMP(1) | '2024-01-01 00:00:00.5+05:45' | TIMESTAMP WITH TIME ZONE 2023-12-31 18:15:00.5+00
                CHAR(5) | 'é  ' | VARCHAR é
                TINYTEXT | '🦆' | VARCHAR 🦆
                MEDIUMTEXT CHARACTER SET utf16 | '🦆' | VARCHAR 🦆
                ENUM('a', 'b') | 'b' | VARCHAR b
                SET('a', 'b', 'c') | 'c,a' | VARCHAR a,c
                BIT(12) | x'00AB' | VARCHAR 00ab
                BINARY(3) | 'A' | BLOB A\\x00\\x00
                TINYBLOB | x'FF' | BLOB \\xFF
                LONGBLOB | 'A' | BLOB A
                JSON | 'null' | JSON null
                JSON | '{"b":1.0,"a":[]}' | JSON {"a": [], "b": 1.0}
                POINT | ST_GeomFromText('POINT(-33.5 151)', 4326) | VARCHAR SRID=4326;POINT(151 -33.5)
                MULTIPOLYGON | ST_GeomFromText('MULTIPOLYGON(((0 0,1 0,1 1,0 0)))') | VARCHAR MULTIPOLYGON(((0 0,1 0,1 1,0 0)))
                """.lines().map(line -> line.split(" \\| ")).toList();
        String definitions = IntStream.range(0, columns.size())
                .mapToObj(i -> ", c" + i + " " + columns.get(i)[0])
                .collect(joining());
        String values = columns.stream().map(column -> ", " + column[1]).collect(joining());

        onBothPaths(pipeline, definitions, List.of(values));

        String printed = IntStream.range(0, columns.size())
                .mapToObj("typeof(c%1$s) || ' ' || coalesce(c%1$s::VARCHAR, 'NULL')"::formatted)
                .collect(joining(", "));
        assertThat(pipeline.query("SELECT unnest([" + printed + "]) FROM $.t"))
                .containsExactlyElementsOf(Stream.concat(columns.stream(), columns.stream())
                        .map(column -> column[2])
                        .toList());
        assertThat(pipeline.viewState("t")).contains("2 values of c16 became NULL", "column c18 is copied as text");
        assertThat(pipeline.reports)
                .filteredOn(line -> line.startsWith("Column c16"))
                .hasSize(1);
        assertThat(pipeline.query("SELECT column_name FROM (DESCRIBE $.t)"))
                .endsWith("_SNOWFLAKE_INSERTED_AT", "_SNOWFLAKE_UPDATED_AT", "_SNOWFLAKE_DELETED");
    }

    @Test
    void randomNumbersAndDocumentsArePrintedAsMySqlPrintsThem() throws Exception {
        Random random = new Random(1);
        List<String> rows = new ArrayList<>();
        for (int i = 0; i < 1500; i++) {
            double any = i % 2 == 0
                    ? Double.longBitsToDouble(random.nextLong(0x7FF0000000000000L))
                    : Double.parseDouble(random.nextLong() % (long) Math.pow(10, 1 + random.nextInt(18)) + "e"
                            + random.nextInt(-34, 20));
            String number = "CAST('" + any + "' AS DOUBLE)";
            String decimal = new BigDecimal(new BigInteger(random.nextInt(200), random), 25)
                    .multiply(BigDecimal.valueOf(random.nextInt(3) - 1L))
                    .toPlainString();
            rows.add(
                    ", %1$s, POINT(%1$s, -%1$s), %2$s, %2$s %% 1000000, JSON_ARRAY(%1$s, %2$s, %3$s, CHAR(%4$s USING utf8mb4), REPEAT(x'FE', %5$s), JSON_OBJECT('pad', REPEAT('x', %6$s), 'n', %3$s))"
                            .formatted(
                                    number,
                                    decimal,
                                    random.nextLong() >> random.nextInt(64),
                                    i % 128,
                                    1 + i % 130,
                                    i % 100 == 0 ? 70_000 : 0));
        }

        onBothPaths(pipeline, ", d DOUBLE, p POINT, wide DECIMAL(65, 25), narrow DECIMAL(17, 11), j JSON", rows);
    }

    @Test
    void everyCharacterSetConvertsAsTheServerConvertsIt() throws Exception {
        assertEveryCharacterSetIsCopied(pipeline);
    }

    @ParameterizedTest
    @CsvSource({"ucs2, D83D", "cp1250, 81", "gb18030, FE39FE39"})
    void bytesThatAreNoUnicodeAreCountedAndFailAKey(String charset, String bytes) throws Exception {
        String column = "VARCHAR(5) CHARACTER SET " + charset;
        String value = "_" + charset + " x'" + bytes + "'";
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, v " + column + "); INSERT INTO t VALUES (1, " + value
                + "), (2, '?'); CREATE TABLE k (v " + column + " PRIMARY KEY)");
        pipeline.catchUp(List.of(pipeline.table("t"), pipeline.table("k")));
        pipeline.execute("INSERT INTO k VALUES (" + value + "); INSERT INTO t VALUES (3, " + value + "), (4, 'a')");
        pipeline.catchUp(List.of(pipeline.table("t")));

        assertThat(pipeline.state().tables().get(pipeline.table("t")).notes().replaced())
                .containsExactly(Map.entry("v", 2L));
        assertThat(pipeline.viewState("k")).startsWith("FAILED").contains("no Unicode text");
        assertThat(pipeline.select("SELECT `v` FROM $t WHERE `id` = 4")).containsExactly("a");
    }

    @Test
    void aByteOrderMarkAtTheStartIsText() throws Exception {
        onBothPaths(
                pipeline,
                ", a TEXT CHARACTER SET utf32, b TEXT CHARACTER SET utf16",
                List.of(", _utf32 x'0000FEFF00000041', _utf16 x'FEFF0041'"));
    }

    static void assertEveryCharacterSetIsCopied(MySqlPipeline pipeline) throws Exception {
        List<String> charsets;
        try (Session session = pipeline.mysql.admin()) {
            charsets = session.query(
                    "SELECT CHARACTER_SET_NAME FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME <> 'binary'",
                    row -> row.getString(1));
        }
        String text = IntStream.concat(IntStream.range(1, 0xD800), IntStream.range(0xE000, 0x10100))
                .mapToObj(HexFormat.of()::toHexDigits)
                .collect(joining());

        onBothPaths(
                pipeline,
                charsets.stream()
                        .map(charset -> ", c_" + charset + " MEDIUMTEXT CHARACTER SET " + charset)
                        .collect(joining()),
                List.of(charsets.stream()
                        .map(charset -> ", CONVERT(_utf32 x'" + text + "' USING " + charset + ")")
                        .collect(joining())));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            BIGINT UNSIGNED | 18446744073709551515 + n
            DECIMAL(50, 30) | n / 7 - 3
            FLOAT | n / 7
            DATETIME(6) | TIMESTAMP '2020-01-01 00:00:00' + INTERVAL n MICROSECOND
            TIMESTAMP | TIMESTAMP '2020-01-01 00:00:00' + INTERVAL n MINUTE
            TIME(1) | SEC_TO_TIME(n / 10)
            YEAR | 1950 + n
            BIT(64) | 18446744073709551515 + n
            VARBINARY(4) | CHAR(n * 2, 44, 39, 92)
            VARCHAR(9) CHARACTER SET utf16 | CONCAT(ELT(1 + n % 3, 'a,', 'B''', 'é'), n)
            VARCHAR(9) COLLATE latin1_german2_ci | CONCAT(ELT(1 + n % 3, 'ä', 'ae', 'ad'), n)
            SET('z', 'y', 'x', 'w', 'v', 'u', 't') | n
            """)
    void aSnapshotReadsEachRowOnceWhateverItsKey(String type, String key) throws Exception {
        pipeline.chunkRows = 19;
        pipeline.execute("CREATE TABLE t (k " + type + " NOT NULL, part INT NOT NULL, UNIQUE (part, k));"
                + "INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100) SELECT "
                + key + ", n % 2 FROM s");

        pipeline.runUntil(() -> pipeline.viewState("t").contains("copied")
                && pipeline.state().tables().get(pipeline.table("t")).snapshot().awaitsEnd());
        ScanProgress snapshot =
                pipeline.state().tables().get(pipeline.table("t")).snapshot();
        assertThat(List.of(snapshot.rows(), (long) snapshot.planned())).containsExactly(100L, 6L);

        pipeline.assertCopied();
        pipeline.execute("DELETE FROM t WHERE part = 0");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    /** The JVM of the tests is in Chatham, which has daylight saving, and speaks Turkish. */
    @Test
    void threeZonesAndATurkishLocaleGiveWhatUtcGives() throws Exception {
        assertThat(List.of(ZoneId.systemDefault().getId(), Locale.getDefault().getLanguage()))
                .containsExactly("Pacific/Chatham", "tr");
        try (LocalMySql mysql = new LocalMySql(
                        LocalMySql.Kind.MYSQL_8_4,
                        folder.resolve("mysql"),
                        Map.of("TZ", "CST-8"),
                        "--sql-mode=ANSI,PAD_CHAR_TO_FULL_LENGTH",
                        "--character-set-server=latin5",
                        "--lower-case-table-names=1");
                MySqlPipeline own = new MySqlPipeline(folder, mysql)) {
            String rows =
                    "INSERT INTO ITEMS (ID, WALL, MOMENT, TITLE) VALUES (?, '2024-09-29 03:00:00', '2024-09-28 22:00:00', 'Iıİi');";
            own.execute("CREATE TABLE ITEMS (ID INT PRIMARY KEY, WALL DATETIME, MOMENT TIMESTAMP NULL, TITLE CHAR(9));"
                    + rows.replace("?", "1"));
            own.catchUp(List.of(own.table("items")));
            own.execute(
                    "SET sql_mode = 'ANSI_QUOTES'; alter table \"Items\" modify id bigint, add since timestamp null default '2024-01-01 08:00:00';"
                            + rows.replace("?", "2"));
            own.catchUp(List.of(own.table("items")));
            own.restart();
            try (Session source = mysql.admin();
                    Session copy = own.copy.open()) {
                assertThat(source.queryText("SELECT @@system_time_zone")).isEqualTo("CST");
                copy.execute("SET TimeZone = 'America/St_Johns'");
                assertThat(copy.query(
                                "SELECT concat_ws(' ', WALL, MOMENT AT TIME ZONE 'UTC', TITLE, since AT TIME ZONE 'UTC') FROM "
                                        + own.table("items"),
                                row -> row.getString(1)))
                        .containsExactlyElementsOf(Collections.nCopies(
                                2, "2024-09-29 03:00:00 2024-09-28 14:00:00 Iıİi 2024-01-01 00:00:00"));
            }
            assertThat(own.snapshots("items")).isOne();
        }
    }

    /** Each row is a list of values that begins with a comma. */
    private static void onBothPaths(MySqlPipeline pipeline, String definitions, List<String> rows) throws Exception {
        String insert = "SET sql_mode = ''; INSERT INTO t VALUES "
                + rows.stream().map(row -> "(NULL" + row + ")").collect(joining(","));
        pipeline.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY" + definitions + ");" + insert);
        pipeline.assertCopied();
        long snapshots = pipeline.snapshots("t");
        pipeline.execute(insert);
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isEqualTo(snapshots);
    }
}
