package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.servers.source.Traffic;
import io.nificdc.testkit.source.SharedPostgres;
import java.time.Duration;
import java.util.Collections;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Generated columns that the log lacks, and that are looked up. */
class PostgresGeneratedTest extends PostgresTestBase {

    /** Every lookup meets a row that has changed again. */
    @Test
    void rowsThatKeepChangingAreMergedAndAreNeverTooNew() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED)",
                "INSERT INTO t SELECT id, 0 FROM generate_series(1, 5) AS id");
        pipeline.assertCopied();
        Function<Random, String> update =
                random -> "UPDATE " + pipeline.table("t") + " SET n = n + 1 WHERE id = " + (1 + random.nextInt(5));
        try (Traffic one = pipeline.postgres.traffic(1, Duration.ZERO, update);
                Traffic other = pipeline.postgres.traffic(2, Duration.ZERO, update)) {
            for (int round = 0; round < 3; round++) {
                long written = one.transactions() + other.transactions();
                long end = Lsn.parse(pipeline.postgres.query("SELECT pg_current_wal_insert_lsn()"));
                pipeline.runUntil(() -> pipeline.state().merged().offset() > end);
                assertThat(pipeline.query("SELECT sum(n) >= " + written + ", bool_and(twice = n * 2) FROM $.t"))
                        .containsExactly("true true");
            }
        }
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
        assertThat(pipeline.verification("t").scanCount()).isZero();
    }

    /** From version 18, such a table cannot be updated. */
    @Test
    void withoutAKeyTheRightOneOfTwoRowsGoesThatDifferOnlyInWhatTheLogLacks() throws Exception {
        pipeline.close();
        pipeline = new PostgresPipeline(folder, SharedPostgres.oldest());
        String insert = "INSERT INTO t VALUES ('2030-03-01 12:00+00')";
        pipeline.execute(
                "CREATE FUNCTION hour_of(at timestamptz) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT extract(hour FROM at)::int'",
                "CREATE TABLE t (at timestamptz, hour int GENERATED ALWAYS AS (hour_of(at)) STORED); ALTER TABLE t REPLICA IDENTITY FULL",
                insert);
        pipeline.assertCopied();
        pipeline.execute("SET TimeZone = 'Asia/Tokyo'", insert);
        pipeline.assertCopied();
        pipeline.execute("DELETE FROM t WHERE hour = 21");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT hour FROM $.t WHERE NOT _SNOWFLAKE_DELETED"))
                .containsExactly("12");
    }

    @Test
    void noLockOutlastsALookup() throws Exception {
        pipeline.execute("CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)");
        pipeline.catchUp(pipeline.allTables());
        pipeline.execute("INSERT INTO t VALUES (1)", "UPDATE t SET id = 2");
        Predicate<String> end = pipeline.postgres.endOfLog();
        pipeline.runUntil(() -> {
            pipeline.execute("BEGIN; LOCK TABLE t NOWAIT; COMMIT");
            return end.test(pipeline.state().merged().label());
        });
        pipeline.assertCopied();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void aLockedTableIsInDoubtAndHoldsNoOtherBack(String key) throws Exception {
        pipeline.close();
        pipeline = new PostgresPipeline(folder, SharedPostgres.oldest());
        pipeline.execute(
                "CREATE TABLE t (id int " + key
                        + ", twice int GENERATED ALWAYS AS (id * 2) STORED); ALTER TABLE t REPLICA IDENTITY FULL",
                "CREATE TABLE other (id int PRIMARY KEY)");
        pipeline.catchUp(pipeline.allTables());
        for (int id = 1; id <= 40; id++) {
            pipeline.execute("INSERT INTO t VALUES (" + id + ")");
        }
        pipeline.execute("INSERT INTO other VALUES (1)");
        Predicate<String> end = pipeline.postgres.endOfLog();

        try (Session holder = pipeline.postgres.admin()) {
            holder.execute("BEGIN; LOCK TABLE " + pipeline.table("t"));
            pipeline.runUntil(() -> !pipeline.troubles.isEmpty()
                    || end.test(pipeline.state().merged().label()));
            assertThat(pipeline.troubles).isEmpty();
            assertThat(pipeline.verification("t").drift().reason()).contains("it was locked");
            assertThat(pipeline.query("SELECT id FROM $.other")).containsExactly("1");
        }

        pipeline.execute("INSERT INTO t VALUES (41)");
        pipeline.runUntil(() -> pipeline.verification("t").drift() == null);
        pipeline.assertCopied();
    }

    @Test
    @Tag("long")
    void aLookupThatTimesOutPutsItsTableInDoubt() throws Exception {
        String slow = String.join(" + ", Collections.nCopies(200, "sign(factorial(n))"));
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, n int, slow int GENERATED ALWAYS AS (" + slow + ") VIRTUAL)");
        pipeline.catchUp(pipeline.allTables());

        pipeline.execute("INSERT INTO t VALUES (1, 32000)");
        pipeline.runUntil(() -> pipeline.verification("t").drift() != null);
        pipeline.execute("UPDATE t SET n = 1");

        pipeline.runUntil(() -> pipeline.verification("t").drift() == null);
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }
}
