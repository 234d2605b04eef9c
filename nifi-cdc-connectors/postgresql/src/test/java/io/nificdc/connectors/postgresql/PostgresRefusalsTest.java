package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.testkit.source.SharedPostgres;
import org.junit.jupiter.api.Test;

/** Tables whose copies would lack rows wait, and say why. */
class PostgresRefusalsTest extends PostgresTestBase {

    private void awaitRefusal(String table, String reason) throws Exception {
        pipeline.runUntil(() -> pipeline.viewState(table).startsWith("NEW")
                && pipeline.viewState(table).contains(reason));
    }

    @Test
    void aParentWaitsUntilItsChildrenAreSelected() throws Exception {
        pipeline.regex = pipeline.database + "\\.t";
        replicateSmallTable();
        pipeline.execute("CREATE TABLE child (PRIMARY KEY (id)) INHERITS (t); INSERT INTO child VALUES (3)");
        awaitRefusal("t", "child, which inherits from it and is not selected");
        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains("inherits from it"));

        pipeline.restart();
        pipeline.names = pipeline.table("child").toString();
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isEqualTo(2);
    }

    /** The extensions are not installed here, so their catalogs are plain tables with the columns that are read. */
    @Test
    void hypertablesAndDistributedTablesAreRefusedAndTheOthersGoOn() throws Exception {
        pipeline.execute("CREATE TABLE sharded (id int PRIMARY KEY); CREATE TABLE metrics (id int PRIMARY KEY)");
        try {
            pipeline.execute(
                    "CREATE SCHEMA _timescaledb_catalog; CREATE TABLE _timescaledb_catalog.hypertable AS SELECT current_schema AS schema_name, 'metrics'::name AS table_name");
            replicateSmallTable();
            awaitRefusal("metrics", "TimescaleDB hypertable");
            pipeline.assertCopied("sharded");
            pipeline.execute(
                    "SET allow_system_table_mods = on",
                    "CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass); INSERT INTO pg_dist_partition VALUES ('sharded')");
            awaitRefusal("sharded", "Citus keeps its rows in shards");
            assertThat(pipeline.snapshots("metrics")).isZero();
        } finally {
            pipeline.execute(
                    "DROP TABLE IF EXISTS pg_catalog.pg_dist_partition; DROP SCHEMA _timescaledb_catalog CASCADE");
        }
    }

    @Test
    void whatAPatternMatchesIsCopiedOrRefusedByName() throws Exception {
        pipeline.regex = pipeline.database + "\\.(t|remote|events_.*)";
        pipeline.names = "information_schema.sql_parts";
        pipeline.execute(
                "CREATE FOREIGN DATA WRAPPER " + pipeline.database + "; CREATE SERVER " + pipeline.database
                        + " FOREIGN DATA WRAPPER " + pipeline.database,
                "GRANT SELECT ON information_schema.sql_parts TO cdc",
                "CREATE FOREIGN TABLE remote (id int) SERVER " + pipeline.database,
                "CREATE TABLE events (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE events_1 PARTITION OF events DEFAULT");
        replicateSmallTable();

        awaitRefusal("remote", "a foreign table");
        awaitRefusal("events_1", "it is a partition");
        // A publication of all tables leaves out those that came with the server.
        assertThat(pipeline.stored().get("information_schema.sql_parts"))
                .startsWith("NEW")
                .contains("pg_publication_tables");
    }

    @Test
    void aLockedTableDoesNotKeepOthersFromStarting() throws Exception {
        pipeline.regex = pipeline.database + "\\.t";
        pipeline.execute("CREATE TABLE other (id int)");
        // The slot is made first, as that waits for open transactions.
        pipeline.runUntil(() -> !pipeline.stored().isEmpty() && pipeline.state().checkpoint() != null);
        try (Session holder = pipeline.postgres.admin()) {
            holder.execute("BEGIN; LOCK TABLE " + pipeline.table("other"));
            replicateSmallTable();
        }
    }

    @Test
    void aTableThatLeftItsPublishedSchemaForAWhileHeals() throws Exception {
        pipeline.execute("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1)");
        pipeline.publish("FOR TABLES IN SCHEMA " + pipeline.database);
        pipeline.assertCopied();
        String other = SharedPostgres.newSchema(pipeline.postgres);
        pipeline.execute(
                "ALTER TABLE t SET SCHEMA " + other,
                "UPDATE " + other + ".t SET v = 2",
                "ALTER TABLE " + other + ".t SET SCHEMA " + pipeline.database);

        pipeline.assertCopied();
    }
}
