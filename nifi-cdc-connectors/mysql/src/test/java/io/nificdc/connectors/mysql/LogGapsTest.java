package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.LogProbe;
import io.nificdc.api.source.Source;
import io.nificdc.engine.state.SnapshotRequests;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers whose tables change without their log telling. */
@Tag("long")
class LogGapsTest {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1);";

    private static final int COMMIT_EVENT_BYTES = 31;

    @TempDir
    Path folder;

    private LocalMySql start(LocalMySql.Kind kind, String name, String... options) throws Exception {
        return new LocalMySql(kind, folder.resolve(name), Map.of(), options);
    }

    @ParameterizedTest
    @EnumSource(
            value = LocalMySql.Kind.class,
            names = {"MYSQL_8_4", "MARIADB"})
    void aCrashIsFollowedByAComparisonAndAShutdownIsNot(LocalMySql.Kind kind) throws Exception {
        try (LocalMySql server = start(kind, "server", "--sync-binlog=0");
                MySqlPipeline pipeline = new MySqlPipeline(folder, server)) {
            pipeline.execute(
                    TABLE + "CREATE TABLE memo (id INT PRIMARY KEY) ENGINE = MEMORY; INSERT INTO memo VALUES (1)");
            pipeline.assertCopied();
            server.execute("FLUSH BINARY LOGS");
            server.restart();
            pipeline.catchUp(List.of(pipeline.table("t")));
            assertThat(pipeline.verification("t").lastResult()).isNull();
            assertThat(pipeline.select("SELECT id FROM $memo WHERE NOT _SNOWFLAKE_DELETED"))
                    .isEmpty();

            // As after a loss of power: the table has a commit that the file has lost.
            String[] end = server.logEnd().split("/");
            pipeline.execute("INSERT INTO t VALUES (2); FLUSH ENGINE LOGS");
            try (FileChannel file =
                    FileChannel.open(folder.resolve("server/data/" + end[0]), StandardOpenOption.WRITE)) {
                file.truncate(Long.parseLong(end[1]));
            }
            server.killAndRestart();
            pipeline.runUntil(() -> pipeline.verification("t").lastResult() != null);
            assertThat(pipeline.verification("t").lastResult().outcome())
                    .isEqualTo(VerificationResult.Outcome.DIFFERENT);
            assertThat(pipeline.select("SELECT id FROM $t")).containsExactly("1");

            pipeline.compare(VerificationState.Action.REPAIR, "t");
            pipeline.assertCopied("t");
        }
    }

    /** MariaDB leaves half of a transaction in the file. The settings say that it loses nothing, but only since its restart. */
    @Test
    void noCopyIsOverwrittenAfterACrashUntilTheOperatorAsks() throws Exception {
        try (LocalMySql server = start(
                        LocalMySql.Kind.MARIADB, "server", "--sync-binlog=1", "--innodb-flush-log-at-trx-commit=1");
                MySqlPipeline pipeline = new MySqlPipeline(folder, server)) {
            pipeline.execute(TABLE + "CREATE TABLE cut AS SELECT * FROM t; ALTER TABLE cut ADD PRIMARY KEY (id);"
                    + "CREATE TABLE waiting LIKE t; INSERT INTO waiting VALUES (1)");
            pipeline.assertCopied();
            pipeline.healBytes = 0;
            pipeline.restart();
            pipeline.execute("ALTER TABLE waiting ADD at TIMESTAMP DEFAULT CURRENT_TIMESTAMP");
            pipeline.runUntil(() -> pipeline.viewState("waiting").contains("Size Limit"));
            pipeline.restart();

            pipeline.execute(
                    "SET GLOBAL sync_binlog = 0; SET sql_log_bin = 0; DELETE FROM t; DELETE FROM cut; DELETE FROM waiting;"
                            + "SET sql_log_bin = 1; INSERT INTO cut VALUES (2)");
            String[] end = server.logEnd().split("/");
            try (FileChannel file =
                    FileChannel.open(folder.resolve("server/data/" + end[0]), StandardOpenOption.WRITE)) {
                file.truncate(Long.parseLong(end[1]) - COMMIT_EVENT_BYTES);
            }
            server.killAndRestart();
            pipeline.runUntil(() -> pipeline.verification("t").lastResult() != null);
            pipeline.healBytes = Long.MAX_VALUE;
            pipeline.restart();
            pipeline.runUntil(() -> pipeline.viewState("cut").contains("source has lost")
                    && pipeline.viewState("waiting").contains("source has lost"));

            assertThat(pipeline.verification("t").lastResult().outcome())
                    .isEqualTo(VerificationResult.Outcome.DIFFERENT);
            for (String table : List.of("t", "cut", "waiting")) {
                assertThat(pipeline.select("SELECT id FROM $" + table + " WHERE NOT _SNOWFLAKE_DELETED"))
                        .containsExactly("1");
            }
            pipeline.requests = SnapshotRequests.parse("*", null);
            pipeline.runUntil(() -> pipeline.snapshots("t") > 1);
            pipeline.assertCopied();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMariaDbThatBecomesAReplicaWithoutLoggingIsRefusedAndLaterRepaired(boolean whileReading) throws Exception {
        try (LocalMySql primary = start(LocalMySql.Kind.MARIADB, "primary", "--server-id=1");
                LocalMySql replica = start(LocalMySql.Kind.MARIADB, "replica", "--server-id=2", "--relay-log=relay");
                MySqlPipeline pipeline = new MySqlPipeline(folder, replica, "shop")) {
            String shop = "CREATE DATABASE shop; USE shop;" + TABLE;
            primary.execute(
                    shop
                            + "CREATE USER follower; GRANT REPLICATION SLAVE ON *.* TO follower; DELETE FROM mysql.global_priv WHERE User = ''; FLUSH PRIVILEGES");
            replica.execute(shop);
            pipeline.catchUp(pipeline.allTables());

            String[] from = primary.logEnd().split("/");
            primary.execute("INSERT INTO shop.t VALUES (2)");
            String[] to = primary.logEnd().split("/");
            replica.execute("CHANGE MASTER 'a' TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + primary.port()
                    + ", MASTER_USER = 'follower', MASTER_LOG_FILE = '" + from[0] + "', MASTER_LOG_POS = " + from[1]
                    + "; START SLAVE 'a'; DO MASTER_POS_WAIT('" + to[0] + "', " + to[1] + ", 60, 'a')");
            if (!whileReading) {
                pipeline.restart();
                replica.execute("STOP SLAVE 'a'");
            }
            pipeline.runUntilStream("stream.error", "log-slave-updates");
            assertThat(pipeline.verify()).anyMatch(fault -> fault.contains("does not log"));

            pipeline.restart();
            replica.execute("STOP ALL SLAVES; RESET SLAVE 'a' ALL; SET GLOBAL gtid_slave_pos = ''");
            pipeline.assertCopied();
            assertThat(pipeline.select("SELECT id FROM $t ORDER BY 1")).containsExactly("1", "2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--skip-log-bin", "--binlog-ignore-db=shop"})
    void whatWasWrittenWhileTheServerDidNotLogArrivesOnceItDoes(String option) throws Exception {
        try (LocalMySql server = start(LocalMySql.Kind.MARIADB, "server");
                MySqlPipeline pipeline = new MySqlPipeline(folder, server, "shop")) {
            server.execute("CREATE DATABASE shop; USE shop;" + TABLE);
            pipeline.assertCopied();

            server.restart(option);
            pipeline.execute("INSERT INTO t VALUES (2)");
            pipeline.runUntil(() -> pipeline.viewState("t").contains("binlog-ignore-db")
                    || pipeline.stream().getOrDefault("stream.error", "").contains("It is off"));

            pipeline.restart();
            server.restart();
            pipeline.assertCopied();
        }
    }

    /** The setting 2 needs a file system that ignores case. Its log is that of the setting 1, and its catalog keeps capitals. */
    @Test
    void aTableIsFoundInTheLogOfAServerThatIgnoresLetterCase() throws Exception {
        try (LocalMySql server = start(LocalMySql.Kind.MARIADB, "server", "--lower-case-table-names=1");
                Source source = new MySqlSource(MySqlPipeline.loginTo(server))) {
            server.execute("CREATE DATABASE Shop; CREATE TABLE Shop.ORDERSΣ (id INT PRIMARY KEY)");
            TableId listed = new TableId("Shop", "ORDERSΣ");
            Position before = source.log().end();
            server.execute("INSERT INTO Shop.ORDERSΣ VALUES (1)");
            try (LogProbe probe = new LogProbe(source.log().open(before, Map.of(listed, List.of())), listed)) {
                assertThat(probe.isQuiet(before.offset(), source.log().end().offset()))
                        .isFalse();
            }
        }
    }

    @Test
    void aHeartbeatBehindSetStatementReloadsNothingAndDdlBehindItIsFollowed() throws Exception {
        try (MySqlPipeline pipeline = new MySqlPipeline(folder, SharedMySql.of(LocalMySql.Kind.MARIADB))) {
            pipeline.execute(
                    TABLE + "CREATE TABLE IF NOT EXISTS mysql.rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)");
            pipeline.assertCopied();
            pipeline.execute("""
                    SET binlog_format = STATEMENT;
                    SET STATEMENT max_statement_time=60 FOR INSERT INTO mysql.rds_heartbeat2 (id, value) VALUES (1, 1) ON DUPLICATE KEY UPDATE value = 2;
                    /* for */ set statement max_statement_time=60, time_zone='+00:00' for SET STATEMENT lock_wait_timeout=9 FOR DELETE FROM mysql.rds_heartbeat2;
                    SET STATEMENT lock_wait_timeout=9 FOR ALTER TABLE t ADD v INT DEFAULT 5""");
            pipeline.assertCopied();
            assertThat(pipeline.snapshots("t")).isOne();

            pipeline.execute(
                    "SET binlog_format = STATEMENT; SET STATEMENT max_statement_time=60 FOR UPDATE t SET v = 6");
            pipeline.assertCopied();
        }
    }
}
