package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.servers.source.Traffic;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kinds of table, and what DDL does to them. */
class PostgresTablesTest extends PostgresTestBase {
    private static final String PARTITIONED =
            "CREATE TABLE t (id int PRIMARY KEY, v int, note text) PARTITION BY RANGE (id);"
                    + " CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE t2 (note text, v int, id int NOT NULL);"
                    + " ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM (10) TO (20); INSERT INTO t VALUES (1, 1, "
                    + LARGE + "), (11, 2, 'b')";

    /** Each part is a transaction, and all happen while the connector is stopped. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    1 | UPDATE t SET v = 5 / ALTER TABLE t ADD a text DEFAULT 'it''s', ADD b timestamptz DEFAULT now(), ADD c bytea DEFAULT '\\x01', ADD d real DEFAULT 0.1, ADD e bool DEFAULT true, ADD f int[] DEFAULT '{1}', ADD g date
    1 | ALTER TABLE t ADD a int DEFAULT 7 / INSERT INTO t VALUES (3) / ALTER TABLE t ADD b int DEFAULT 8; ALTER TABLE t ALTER a SET DEFAULT 9 / INSERT INTO t VALUES (4) / ALTER TABLE t RENAME a TO c
    1 | UPDATE t SET v = 5 / ALTER TABLE t DROP v / INSERT INTO t VALUES (3, 'c')
    1 | ALTER TABLE t DROP note; ALTER TABLE t ADD note varchar(10)
    1 | ALTER TABLE t RENAME v TO x / INSERT INTO t VALUES (3, 3, 'c') / ALTER TABLE t RENAME note TO v; ALTER TABLE t RENAME x TO note / INSERT INTO t VALUES (4, 4, 'd')
    1 | ALTER TABLE t ALTER note TYPE text / UPDATE t SET note = repeat('x', 20)
    1 | CREATE INDEX ON t (v) / ANALYZE t / VACUUM FULL t / UPDATE t SET v = 5 / ALTER TABLE t REPLICA IDENTITY FULL / DELETE FROM t WHERE id = 1
    1 | INSERT INTO t VALUES (3); TRUNCATE t; INSERT INTO t VALUES (1), (4); TRUNCATE t; INSERT INTO t VALUES (2), (5)
    1 | ALTER TABLE t RENAME TO u / UPDATE u SET v = 5 / ALTER TABLE u RENAME TO t
    2 | ALTER TABLE t ALTER v TYPE int USING v * 10
    2 | ALTER TABLE t ADD r float8 DEFAULT random()
    2 | ALTER TABLE t ADD d date DEFAULT 'infinity'
    2 | UPDATE t SET note = 'old' / ALTER TABLE t DROP note / ALTER TABLE t ADD note varchar(10) / INSERT INTO t VALUES (3, 3, 'new')
    2 | ALTER TABLE t ADD a int / UPDATE t SET a = 1 / ALTER TABLE t DROP a, ADD a int
    2 | UPDATE t SET v = 5; ALTER TABLE t ADD a int; UPDATE t SET a = id
    2 | ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (v)
    2 | ALTER TABLE t REPLICA IDENTITY FULL, DROP CONSTRAINT t_pkey; UPDATE t SET id = id + 1; ALTER TABLE t ADD PRIMARY KEY (id), REPLICA IDENTITY DEFAULT
    1 | REINDEX TABLE CONCURRENTLY t / UPDATE t SET v = 5
    2 | ALTER TABLE t ADD big text / ALTER TABLE t SET UNLOGGED / UPDATE t SET v = 5 / ALTER TABLE t SET LOGGED
    2 | CREATE TABLE u (LIKE t INCLUDING ALL); INSERT INTO u VALUES (7); DROP TABLE t; ALTER TABLE u RENAME TO t
    """)
    void ddlIsFollowedOrHeals(int snapshots, String transactions) throws Exception {
        replicateSmallTable();
        pipeline.execute(transactions.split(" / "));
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).as(pipeline.viewState("t")).isEqualTo(snapshots);
    }

    @Test
    void ddlIsNoticedWhileTheStreamRuns() throws Exception {
        pipeline.execute(
                "CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN moods AS mood[]; CREATE TABLE t (id int PRIMARY KEY, m moods); INSERT INTO t VALUES (1, '{sad}')");
        for (String statement : List.of(
                "SELECT 1",
                "ALTER TYPE mood ADD VALUE 'glad'",
                "ALTER TABLE t ADD v int DEFAULT 3; INSERT INTO t VALUES (2, '{glad}', 4)",
                "ALTER TABLE t RENAME v TO w")) {
            pipeline.execute(statement);
            pipeline.catchUp(pipeline.allTables());
        }
        assertThat(pipeline.snapshots("t")).isOne();
        pipeline.execute("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'");
        pipeline.assertCopied();
        assertThat(pipeline.viewState("t")).contains("labels or members have changed");
    }

    @Test
    void anExcludedColumnStaysOutUnderANewName() throws Exception {
        pipeline.rules = new ColumnRules(
                "[{\"schema\": \"" + pipeline.database + "\", \"table\": \"t\", \"excluded\": [\"note\"]}]",
                null,
                null);
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, note text, body text, v int)",
                "INSERT INTO t VALUES (1, 'secret', " + LARGE + ", 1)");
        pipeline.catchUp(pipeline.allTables());
        pipeline.execute("ALTER TABLE t RENAME note TO remark", "UPDATE t SET v = 2");
        pipeline.catchUp(pipeline.allTables());
        assertThat(pipeline.query("SELECT * FROM $.t"))
                .singleElement()
                .asString()
                .matches("1 \\w{6400} 2 .*")
                .doesNotContain("secret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "PRIMARY KEY (id)); ALTER TABLE t REPLICA IDENTITY FULL",
                "PRIMARY KEY (id), UNIQUE (v)); ALTER TABLE t REPLICA IDENTITY USING INDEX t_v_key",
                "PRIMARY KEY (id) DEFERRABLE); ALTER TABLE t REPLICA IDENTITY FULL",
                "CHECK (true)); ALTER TABLE t REPLICA IDENTITY FULL"
            })
    void everyReplicaIdentityWorks(String ending) throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int, v int NOT NULL, w int, body text, " + ending,
                "INSERT INTO t SELECT n, n, 0, n || " + LARGE + " FROM generate_series(1, 5) AS n");
        pipeline.assertCopied();
        pipeline.execute(
                "UPDATE t SET w = 1",
                "UPDATE t SET id = id + 10 WHERE id < 3",
                "UPDATE t SET v = v + 10 WHERE v IN (2, 3)",
                "DELETE FROM t WHERE id = 4",
                "UPDATE t SET w = w");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void aBusyTableWithoutAKeyIsReadAtAnExactPlace() throws Exception {
        pipeline.execute("CREATE TABLE t (v int); ALTER TABLE t REPLICA IDENTITY FULL");
        String table = pipeline.table("t").toString();
        try (Traffic traffic = pipeline.postgres.traffic(
                1,
                Duration.ZERO,
                random -> random.nextInt(3) > 0
                        ? "INSERT INTO " + table + " VALUES (" + random.nextInt(5) + ")"
                        : "DELETE FROM " + table + " WHERE ctid = (SELECT max(ctid) FROM " + table + ")")) {
            pipeline.runUntil(
                    () -> traffic.transactions() > 0 && pipeline.viewState("t").startsWith("INCREMENTAL"));
        }
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void aLogicalKeyTakesTheFullIdentity() throws Exception {
        pipeline.rules = new ColumnRules(
                null, "[{\"schema\": \"" + pipeline.database + "\", \"table\": \"t\", \"logicalKey\": [\"v\"]}]", null);
        pipeline.execute("CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL); INSERT INTO t VALUES (1, 1), (2, 2)");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("REPLICA IDENTITY FULL"));
        pipeline.execute("ALTER TABLE t REPLICA IDENTITY FULL");
        pipeline.assertCopied();
        pipeline.execute("UPDATE t SET id = 3 WHERE v = 1", "UPDATE t SET v = 4 WHERE v = 2");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT v FROM $.t WHERE _SNOWFLAKE_DELETED")).containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPartitionedTableIsOneTable(boolean viaRoot) throws Exception {
        pipeline.execute(PARTITIONED);
        pipeline.publish("FOR TABLE t WITH (publish_via_partition_root = " + viaRoot + ")");
        pipeline.assertCopied();
        pipeline.execute(
                "UPDATE t SET v = 3",
                "UPDATE t SET id = 12 WHERE id = 1",
                "ALTER TABLE t ADD w int DEFAULT 5",
                "UPDATE t SET v = 4",
                "CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30)");
        pipeline.assertCopied();
        pipeline.execute("INSERT INTO t VALUES (2), (21)");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
        assertThat(pipeline.state().tables()).hasSize(1);
        for (String unlogged : List.of(
                "TRUNCATE t1",
                "ALTER TABLE t DETACH PARTITION t2",
                "ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM (10) TO (20)",
                "DROP TABLE t3")) {
            pipeline.execute(unlogged);
            pipeline.skip(Duration.ofHours(1));
            pipeline.assertCopied("t");
        }
    }

    @Test
    void aTruncateDoesNotHideUnloggedWritesAfterIt() throws Exception {
        pipeline.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
        pipeline.assertCopied();
        pipeline.execute("TRUNCATE t", "INSERT INTO t VALUES (2)");
        pipeline.assertCopied();
        assertThat(pipeline.verification("t").scanCount()).isZero();

        pipeline.execute(
                "TRUNCATE t", "ALTER TABLE t SET UNLOGGED", "INSERT INTO t VALUES (3)", "ALTER TABLE t SET LOGGED");
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void aChildByInheritanceIsATableOfItsOwn() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (PRIMARY KEY (id)) INHERITS (t); INSERT INTO t VALUES (1); INSERT INTO u VALUES (2)");
        pipeline.assertCopied();
        pipeline.execute("UPDATE t SET id = id + 10");
        pipeline.assertCopied();
        assertThat(pipeline.query("SELECT id FROM $.t WHERE NOT _SNOWFLAKE_DELETED"))
                .containsExactly("11");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TABLE t / ADD TABLE t",
                "SET (publish = 'insert') / SET (publish = 'insert, update, delete, truncate')"
            })
    void aGapInThePublicationHeals(String steps) throws Exception {
        pipeline.execute("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1)");
        pipeline.publish("FOR TABLE t");
        pipeline.assertCopied();
        String alter = "ALTER PUBLICATION " + Quotes.name(pipeline.publication) + " ";
        pipeline.execute(alter + steps.split(" / ")[0], "UPDATE t SET v = 2", alter + steps.split(" / ")[1]);
        pipeline.assertCopied();
        assertThat(pipeline.viewState("t")).contains("the publication has changed");
    }

    @Test
    void aTransactionThatWroteBeforeItsTableWasPublishedIsWaitedFor() throws Exception {
        pipeline.execute("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE other (id int PRIMARY KEY)");
        pipeline.publish("");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("not in the publication"));
        try (Session writer = pipeline.postgres.admin()) {
            writer.execute("BEGIN");
            writer.execute("INSERT INTO " + pipeline.table("t") + " VALUES (1)");
            pipeline.execute("ALTER PUBLICATION " + Quotes.name(pipeline.publication) + " ADD TABLE t, other");
            pipeline.assertCopied("other");
            assertThat(pipeline.viewState("t"))
                    .startsWith("SNAPSHOT_REPLICATION")
                    .contains("is still open, in process");
            writer.execute("COMMIT");
        }
        pipeline.assertCopied();
    }
}
