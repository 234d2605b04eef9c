package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only tables whose changes all reach the log are copied. */
class StorageEnginesTest extends MySqlTestBase {
    private static final String COLUMNS = " (id INT NOT NULL, v INT NOT NULL, PRIMARY KEY (id))";

    @Test
    void enginesThatLogTheirRowsAreCopiedAndOthersAreRefusedByName() throws Exception {
        pipeline.execute("CREATE TABLE hole" + COLUMNS + " ENGINE = BLACKHOLE; CREATE TABLE part" + COLUMNS
                + " ENGINE = MyISAM; CREATE TABLE merged" + COLUMNS + " ENGINE = MERGE UNION = (part)");
        List<String> logged = List.of("MyISAM", "MEMORY", "CSV", "ARCHIVE");
        for (String engine : logged) {
            pipeline.execute("CREATE TABLE t_" + engine + " (n INT NOT NULL) ENGINE = " + engine);
        }
        String[] copied = logged.stream().map(engine -> "t_" + engine).toArray(String[]::new);
        for (int round = 0; round < 2; round++) {
            for (String table : copied) {
                pipeline.execute("INSERT INTO " + table + " VALUES (1)");
            }
            pipeline.assertCopied(copied);
        }

        assertThat(pipeline.viewState("hole")).startsWith("FAILED").contains("BLACKHOLE", "ENGINE = InnoDB");
        assertThat(pipeline.viewState("merged")).startsWith("FAILED").contains("MERGE", "members");
        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains("BLACKHOLE"));
        assertThat(pipeline.tablesLike("hole")).isEmpty();
    }

    @Test
    void aTableThatBecomesABlackHoleGainsNoRowsAndComesBackWithAnotherEngine() throws Exception {
        replicateSmallTable();
        pipeline.execute("ALTER TABLE t ENGINE = BLACKHOLE; INSERT INTO t VALUES (3, 30)");
        pipeline.runUntil(() -> pipeline.viewState("t").matches("FAILED.*BLACKHOLE.*"));
        assertThat(pipeline.select("SELECT id FROM $t ORDER BY 1")).containsExactly("1", "2");

        pipeline.execute("ALTER TABLE t ENGINE = InnoDB; INSERT INTO t VALUES (4, 40)");
        pipeline.assertCopied();
    }

    /** The state is then that of a release which accepted any engine. */
    @Test
    void aReplicatingTableIsRefusedAlsoIfTheLogDoesNotTellOfItsEngine() throws Exception {
        replicateSmallTable();
        pipeline.execute(
                "SET sql_log_bin = 0; ALTER TABLE t ENGINE = BLACKHOLE; SET sql_log_bin = 1; INSERT INTO t VALUES (3, 30)");
        pipeline.runUntil(() -> pipeline.viewState("t").startsWith("FAILED")
                || pipeline.state().merged().label().equals(server().logEnd()));
        assertThat(pipeline.select("SELECT id FROM $t ORDER BY 1")).containsExactly("1", "2");
        pipeline.runUntil(() -> pipeline.viewState("t").matches("FAILED.*BLACKHOLE.*"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO merged VALUES (2, 2); UPDATE merged SET v = 7",
                "TRUNCATE merged",
                "DELETE FROM merged WHERE id = 1; DROP TABLE merged"
            })
    void aMemberGetsWhatIsWrittenThroughItsMergeTable(String write) throws Exception {
        pipeline.regex = pipeline.database + "\\.(part|other)";
        pipeline.execute("CREATE TABLE part" + COLUMNS + " ENGINE = MyISAM; INSERT INTO part VALUES (1, 1);"
                + "CREATE TABLE other (id INT PRIMARY KEY) ENGINE = MyISAM");
        pipeline.catchUp(List.of(pipeline.table("part"), pipeline.table("other")));
        pipeline.execute(
                "CREATE TABLE merged" + COLUMNS + " ENGINE = MERGE UNION = (part) INSERT_METHOD = LAST;" + write);

        pipeline.assertCopied("part", "other");
        assertThat(pipeline.verification("other").lastResult()).isNull();
    }

    @Test
    void aMemberGetsWhatIsWrittenThroughAMergeTableThatTheLoginCannotSee() throws Exception {
        String user = "member_" + pipeline.database;
        pipeline.execute("CREATE TABLE part" + COLUMNS + " ENGINE = MyISAM; CREATE TABLE merged" + COLUMNS
                + " ENGINE = MERGE UNION = (part) INSERT_METHOD = LAST; CREATE USER " + user
                + " IDENTIFIED BY 'x'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user
                + "; GRANT SELECT ON part TO " + user);
        pipeline.login = new MySqlLogin(server().url(), user, "x");
        pipeline.assertCopied("part");

        pipeline.execute("INSERT INTO merged VALUES (1, 1)");
        pipeline.assertCopied("part");
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"ADD SYSTEM VERSIONING", "WITH SYSTEM VERSIONING"})
    void aRegexSelectsVersionedTablesSoThatTheyAreRefused(String clause) throws Exception {
        try (MySqlPipeline own = new MySqlPipeline(folder, SharedMySql.of(LocalMySql.Kind.MARIADB))) {
            own.execute(
                    "CREATE TABLE t" + COLUMNS + " ENGINE = Aria; CREATE SEQUENCE numbers; CREATE VIEW v AS SELECT 1;"
                            + "CREATE TABLE history" + COLUMNS + " WITH SYSTEM VERSIONING");
            own.catchUp(List.of(own.table("t")));
            assertThat(own.viewState("history")).startsWith("FAILED").contains("SYSTEM VERSIONED");
            assertThat(own.state().tables()).hasSize(2);

            own.execute("ALTER TABLE t " + clause);
            own.runUntil(() -> own.viewState("t").matches("FAILED.*SYSTEM VERSIONED.*"));
            own.execute("ALTER TABLE t DROP SYSTEM VERSIONING; INSERT INTO t VALUES (1, 1)");
            own.assertCopied("t");
        }
    }
}
