package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.LogProbe;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.FaultyProxy;
import io.nificdc.testkit.source.SharedMySql;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Connections to the source that fall silent, break or are taken away. */
class ConnectionFailureTest extends MySqlTestBase {
    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(3);

    private FaultyProxy proxy;

    @BeforeEach
    void connectThroughAProxy() throws IOException {
        proxy = new FaultyProxy(pipeline.mysql.port());
        pipeline.login = new MySqlLogin(
                LocalMySql.url(proxy.port()) + "&socketTimeout=" + SILENCE_LIMIT.toMillis(),
                LocalMySql.USER,
                pipeline.mysql.password());
    }

    @AfterEach
    void closeProxy() throws IOException {
        proxy.close();
    }

    private void startReading() throws Exception {
        replicateSmallTable();
        pipeline.catchUp(pipeline.allTables());
    }

    private void assertCopiedThroughTheLog() throws Exception {
        pipeline.assertCopied();
        assertThat(pipeline.snapshots("t")).isOne();
    }

    @Test
    void halfOpenConnectionsAreReportedAndReplaced() throws Exception {
        startReading();

        assertThat(proxy.silence()).as("the log's, and the pool's").isGreaterThan(1);
        pipeline.execute("UPDATE t SET v = 0");

        assertCopiedThroughTheLog();
        assertThat(pipeline.troubles).anyMatch(trouble -> trouble.contains("not even a heartbeat, for 3 s"));
    }

    @Test
    void heartbeatsKeepAnIdleConnectionAlive() throws Exception {
        startReading();
        long epoch = pipeline.state().epoch();

        Instant end = Instant.now().plus(SILENCE_LIMIT.multipliedBy(2));
        pipeline.runUntil(() -> Instant.now().isAfter(end));

        assertThat(pipeline.troubles).isEmpty();
        assertThat(pipeline.state().epoch()).isEqualTo(epoch);
    }

    @Test
    void onlyTheReadingOfATableMayTakeLong() {
        try (MySqlServer server = new MySqlServer(pipeline.login)) {
            Session.Work<Long> slow = session -> session.queryLong("SELECT SLEEP(?)", SILENCE_LIMIT.toSeconds() + 1);

            assertThat(server.callPatiently(slow)).isZero();
            assertThatThrownBy(() -> server.call(slow))
                    .isInstanceOf(UnavailableException.class)
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void theServerWaitsForAReaderThatIsHeldBack() throws Exception {
        pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY, pad MEDIUMTEXT)");
        try (AutoCloseable ignored = SharedMySql.setting("net_write_timeout", "1");
                Source source = new MySqlSource(pipeline.login);
                Session admin = pipeline.mysql.admin()) {
            Position before = source.log().end();
            try (LogProbe reader = new LogProbe(source.log().open(before, Map.of()), pipeline.table("t"))) {
                pipeline.execute(
                        "INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100) SELECT n, REPEAT('x', 1000000) FROM s");

                String stillSending =
                        "SELECT count(*) FROM performance_schema.processlist WHERE COMMAND LIKE 'Binlog Dump%' AND STATE LIKE 'Sending%'";
                await().during(SILENCE_LIMIT.plusSeconds(1))
                        .atMost(Duration.ofMinutes(1))
                        .until(() -> admin.queryLong(stillSending) > 0);

                assertThat(reader.isQuiet(before.offset(), source.log().end().offset()))
                        .isFalse();
            }
        }
    }

    /** The table has no key, so a row that is applied twice would show. */
    @Test
    void aCutBetweenATableMapAndItsRowsResumesAtTheLastCommit() throws Exception {
        pipeline.execute("CREATE TABLE t (v TEXT); CREATE TABLE later (v TEXT)");
        pipeline.catchUp(pipeline.allTables());
        String lastCommit = pipeline.mysql.logEnd();
        AtomicInteger batches = new AtomicInteger();
        pipeline.inBetween = batch -> {
            batches.incrementAndGet();
            return batch;
        };

        proxy.cutAt("cut off");
        pipeline.execute("""
                BEGIN;
                INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 1000) SELECT REPEAT('x', 30000) FROM s;
                INSERT INTO later VALUES ('cut off');
                COMMIT""");
        pipeline.runUntil(() -> !pipeline.troubles.isEmpty());

        assertThat(batches).as("a part of the transaction is in the journal").hasPositiveValue();
        assertThat(pipeline.troubles).singleElement().asString().contains("the server closed the connection");
        assertThat(pipeline.state().checkpoint().label()).isEqualTo(lastCommit);
        assertCopiedThroughTheLog();
    }

    @Test
    void anotherReaderWithTheSameServerIdIsNamedAndCausesNoSnapshot() throws Exception {
        try (AutoCloseable ignored = SharedMySql.setting("log_error_verbosity", "3")) {
            startReading();
            long taken = newestServerId();
            BinaryLogClient other =
                    new BinaryLogClient("127.0.0.1", pipeline.mysql.port(), LocalMySql.USER, pipeline.mysql.password());
            other.setServerId(taken);
            other.setKeepAlive(false);
            other.connect(Duration.ofMinutes(1).toMillis());
            try {
                pipeline.runUntil(() -> !pipeline.troubles.isEmpty());
                pipeline.execute("UPDATE t SET v = 0");
                assertCopiedThroughTheLog();

                assertThat(pipeline.troubles)
                        .singleElement()
                        .asString()
                        .contains("another reader uses the same server id");
                assertThat(newestServerId()).isNotEqualTo(taken);
                assertThat(other.isConnected())
                        .as("the other reader is left alone")
                        .isTrue();
            } finally {
                other.disconnect();
            }
        }
    }

    private long newestServerId() throws SQLException {
        try (Session admin = pipeline.mysql.admin()) {
            return admin.queryLong("""
                    SELECT REGEXP_SUBSTR(DATA, '(?<=_server[(])[0-9]+') FROM performance_schema.error_log
                    WHERE DATA LIKE 'Start binlog_dump%' ORDER BY LOGGED DESC""");
        }
    }
}
