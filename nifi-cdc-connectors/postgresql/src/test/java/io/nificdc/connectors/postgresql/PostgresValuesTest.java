package io.nificdc.connectors.postgresql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.stream.StartSettings;
import io.nificdc.testkit.source.SharedPostgres;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresValuesTest extends PostgresTestBase {
    /** Each value goes through the snapshot and through the log. */
    @Test
    void everyTypeEndsEqualOnBothPaths() throws Exception {
        pipeline.execute(PostgresTypes.DEFINITIONS);
        List<String> types = List.copyOf(PostgresTypes.VALUES.keySet());
        pipeline.execute(IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i))
                .collect(joining(", ", "CREATE TABLE t (id serial PRIMARY KEY, ", ")")));
        String[] inserts = IntStream.range(0, 8)
                .mapToObj(row -> types.stream()
                        .map(PostgresTypes.VALUES::get)
                        .map(values -> row < values.size() ? values.get(row) : "NULL")
                        .collect(joining(", ", "INSERT INTO t VALUES (DEFAULT, ", ")")))
                .toArray(String[]::new);
        pipeline.execute(inserts);
        pipeline.assertCopied();
        pipeline.execute(inserts);
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t"))
                .as("the first starts over for a NaN")
                .isEqualTo(2);
        assertThat(pipeline.state().columnSelectionOf(pipeline.table("t")).textColumns())
                .containsOnlyKeys("c" + types.indexOf("numeric(12, 2)"));
    }

    @Test
    void typesBecomeWhatTheManualSays() throws Exception {
        pipeline.execute(
                "CREATE DOMAIN price AS numeric(7, 3)",
                "CREATE TABLE t (a smallint PRIMARY KEY, b money, c price, d numeric, e numeric(39), f real, g jsonb, h uuid, i timetz, j interval, k int[], l timestamptz)",
                "INSERT INTO t VALUES (1, -92233720368547758.07, 1.5, 1.50, 7, 0.1, 'null', NULL, '12:00+05:45', '1 mon -2 days 03:00', '[0:1]={1,NULL}', '2020-01-01 05:45+05:45')");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT typeof(COLUMNS('^[a-l]')) FROM $.t"))
                .containsExactly(
                        "INTEGER DECIMAL(19,2) DECIMAL(7,3) VARCHAR VARCHAR DOUBLE JSON VARCHAR VARCHAR VARCHAR VARCHAR TIMESTAMP WITH TIME ZONE");
        assertThat(pipeline.query("SELECT b, c, d, f, g, i, j, k, epoch(l) FROM $.t"))
                .containsExactly(
                        "-92233720368547758.07 1.500 1.50 0.10000000149011612 null 12:00:00+05:45 1 mon -2 days +03:00:00 [0:1]={1,NULL} 1577836800.0");
    }

    @Test
    void oddNamesAndKeysAreReadInChunks() throws Exception {
        pipeline.chunkRows = 2;
        String table = "\"it's \"\"?\"\" {fn x}\"";
        pipeline.execute(
                "CREATE TABLE " + table
                        + " (\"a, b\" text, \"?\" bytea, last timestamptz, v text, PRIMARY KEY (\"?\", \"a, b\", last))",
                "INSERT INTO " + table
                        + " SELECT a, b::bytea, c::timestamptz, a FROM unnest(ARRAY['', chr(39), '\\', '?', '{fn y}', 'ü,']) AS a, unnest(ARRAY['\\x00', '\\x5c27']) AS b, unnest(ARRAY['infinity', '0001-01-01 BC']) AS c");
        pipeline.assertCopied();
        pipeline.execute("DELETE FROM " + table + " WHERE v = '?'", "UPDATE " + table + " SET v = NULL WHERE v = ''");
        pipeline.assertCopied();
    }

    @ParameterizedTest
    @NullSource
    @EnumSource(names = "SNOWPIPE_STREAMING")
    void largeValuesThatTheLogLeavesOutAreKept(IngestionMethod method) throws Exception {
        replicateBy(method);
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int, a text, b jsonb)",
                "INSERT INTO t SELECT n, 0, n || " + LARGE + ", to_jsonb(n || " + LARGE
                        + ") FROM generate_series(1, 8) AS n");
        pipeline.assertCopied();
        pipeline.execute(
                "UPDATE t SET v = 1",
                "UPDATE t SET a = " + LARGE + " WHERE id IN (1, 2)",
                "UPDATE t SET b = NULL WHERE id IN (2, 3)",
                "UPDATE t SET v = 2",
                "INSERT INTO t SELECT 9, 0, a, b FROM t WHERE id = 4",
                "UPDATE t SET v = 3 WHERE id = 9",
                "DELETE FROM t WHERE id = 4",
                "UPDATE t SET id = 15 WHERE id = 5",
                "UPDATE t SET id = 25 WHERE id = 15",
                "INSERT INTO t VALUES (15, 0, " + LARGE + ")",
                "UPDATE t SET id = 0 WHERE id = 6; UPDATE t SET id = 6 WHERE id = 7; UPDATE t SET id = 7 WHERE id = 0",
                "UPDATE t SET v = 4");
        pipeline.assertCopied();
        assertThat(pipeline.select("SELECT `a` FROM $t WHERE `id` = 4"))
                .singleElement()
                .asString()
                .startsWith("4")
                .hasSize(6401);
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void alsoWhenTheirRowsMoveBetweenTheChunksOfASnapshot() throws Exception {
        pipeline.chunkRows = 5;
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int, a text)",
                "INSERT INTO t SELECT n, 0, n || " + LARGE + " FROM generate_series(1, 40) AS n");
        pipeline.runUntil(() -> pipeline.viewState("t").matches("SNAPSHOT_REPLICATION [1-9].*"));
        pipeline.execute(
                "UPDATE t SET id = -id WHERE id > 35",
                "INSERT INTO t VALUES (40, 0, " + LARGE + ")",
                "UPDATE t SET id = 50 WHERE id = 1",
                "UPDATE t SET v = 1");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void aLookupThatIsTooNewIsNeverShown() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, a text)",
                "INSERT INTO t VALUES (1, 'old' || " + LARGE + ")",
                "CREATE TABLE ballast (a text)");
        pipeline.assertCopied();
        String before = pipeline.postgres.query("SELECT pg_current_wal_insert_lsn()");
        pipeline.execute(
                "UPDATE t SET id = 2", "INSERT INTO ballast SELECT repeat('x', 1000) FROM generate_series(1, 20000)");
        String between = pipeline.postgres.query("SELECT pg_current_wal_insert_lsn()");
        pipeline.execute("UPDATE t SET a = 'new'");
        pipeline.assertCopied();
        assertThat(pipeline.merges)
                .noneMatch(merge -> merge.position().offset() > Lsn.parse(before)
                        && merge.position().offset() <= Lsn.parse(between));
    }

    @Test
    void aRowThatTheCopyLacksIsNotMadeUpOfNulls() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int, a text)", "INSERT INTO t VALUES (1, 0, " + LARGE + ")");
        pipeline.startFrom(IngestionType.INCREMENTAL, StartSettings.From.LATEST, StartSettings.Rereads.NEW);
        pipeline.catchUp(pipeline.allTables());
        pipeline.execute("UPDATE t SET v = 1");
        pipeline.assertCopied();
        assertThat(pipeline.viewState("t")).contains("a row that the copy does not have");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void generatedColumnsHaveTheirValues(String key) throws Exception {
        if (key.isEmpty()) {
            // From version 18, it could not be updated.
            pipeline.close();
            pipeline = new PostgresPipeline(folder, SharedPostgres.oldest());
        }
        pipeline.execute(
                "CREATE TABLE t (id int " + key
                        + ", twice numeric(9, 1) GENERATED ALWAYS AS (id * 2.26) STORED, title text, body text, doc jsonb,"
                        + " digest text GENERATED ALWAYS AS (md5(title || body)) STORED, size int GENERATED ALWAYS AS (length(body)) STORED, marked bool GENERATED ALWAYS AS (doc ? '{a}') STORED)",
                "ALTER TABLE t REPLICA IDENTITY " + (key.isEmpty() ? "FULL" : "DEFAULT"),
                "INSERT INTO t (id, title, body) VALUES (0, 'a', " + LARGE + ")");
        pipeline.assertCopied();
        pipeline.execute(
                "INSERT INTO t (id, title, body, doc) SELECT n, 'it''s \\', n, '{\"{a}\": 1}' FROM generate_series(1, 3000) AS n",
                "UPDATE t SET doc = '[]' WHERE id < 5",
                "UPDATE t SET title = 'b' WHERE id < 3",
                "UPDATE t SET id = -1 WHERE id = 0",
                "DELETE FROM t WHERE id = 2");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void soDoThoseThatAreVirtualOrPublished() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int, k int GENERATED ALWAYS AS (-id) STORED PRIMARY KEY, v int GENERATED ALWAYS AS (id + 1) VIRTUAL)",
                "INSERT INTO t VALUES (1)");
        pipeline.publish("FOR TABLE t WITH (publish_generated_columns = stored)");
        pipeline.assertCopied();
        pipeline.execute("INSERT INTO t VALUES (2)");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT k, v FROM $.t ORDER BY id")).containsExactly("-1 2", "-2 3");
    }

    @Test
    void keysOfAnyTypeAreReadInChunks() throws Exception {
        pipeline.chunkRows = 2;
        pipeline.execute(
                "CREATE TYPE pair AS (a int, b text); CREATE TABLE t (k pair PRIMARY KEY); CREATE TABLE u (a char(3), b bit(2), c numeric, PRIMARY KEY (a, b, c))",
                "INSERT INTO t SELECT (n, 'x')::pair FROM generate_series(1, 7) AS n",
                "INSERT INTO u SELECT 'a' || n % 2, n::bit(2), n / 3.0 FROM generate_series(1, 9) AS n");
        pipeline.assertCopied();
    }
}
