package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.source.Source;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The servers beside MySQL 8.4. */
@Tag("long")
@ParameterizedClass
@EnumSource(value = LocalMySql.Kind.class, names = "MYSQL_8_4", mode = EnumSource.Mode.EXCLUDE)
class OtherServersTest extends MySqlTestBase {
    private final LocalMySql.Kind kind;

    OtherServersTest(LocalMySql.Kind kind) {
        this.kind = kind;
    }

    @Override
    public LocalMySql server() {
        return SharedMySql.of(kind);
    }

    @Test
    void everyHardCaseEndsEqual() throws Exception {
        Map<String, String> failures = new TreeMap<>();
        for (HardCase script : HardCase.on(kind)) {
            try (MySqlPipeline own =
                    new MySqlPipeline(Files.createDirectory(folder.resolve(script.name())), server())) {
                script.assertCopiedBy(own);
            } catch (AssertionError | SQLException failure) {
                failures.put(script.name(), failure.getMessage());
            }
        }
        assertThat(failures).isEmpty();
    }

    @Test
    void randomTablesEndEqual() throws Exception {
        assertThat(new Differential(pipeline, folder, 3).run(15)).containsKeys("ALTERs in place", "heals");
    }

    @Test
    void everyCharacterSetConvertsAsTheServerConvertsIt() throws Exception {
        ValuesTest.assertEveryCharacterSetIsCopied(pipeline);
    }

    @Test
    void aBusyTableWithoutAKeyIsCopiedExactly() throws Exception {
        KeylessTest.assertCopiedWhileBusy(pipeline);
    }

    @Test
    void cascadesArriveWithoutAComparison() throws Exception {
        pipeline.execute("""
                CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR(5) UNIQUE); INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c');
                CREATE TABLE child (id INT PRIMARY KEY, code VARCHAR(5), FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO child VALUES (1, 'A'), (2, 'b'), (3, 'c')""");
        pipeline.assertCopied();
        pipeline.execute("""
                DELETE FROM parent WHERE id = 1; UPDATE parent SET code = 'a' WHERE id = 2;
                SET foreign_key_checks = 0; DELETE FROM parent WHERE id = 3""");
        pipeline.assertCopied();
        assertThat(pipeline.verification("child").scanCount()).isZero();
    }

    @Test
    void missingRightsAreNamed() throws Exception {
        String user = "bare_" + pipeline.database;
        pipeline.execute("CREATE USER " + user + " IDENTIFIED BY 'x'; GRANT REPLICATION CLIENT ON *.* TO " + user);
        try (Source source = new MySqlSource(new MySqlLogin(server().url(), user, "x"))) {
            assertThat(source.check())
                    .filteredOn(check -> !check.passed())
                    .singleElement()
                    .satisfies(check -> assertThat(check.explanation()).contains("GRANT REPLICATION SLAVE"));
        }
    }
}
