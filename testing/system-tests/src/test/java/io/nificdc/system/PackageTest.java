package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Checkout;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class PackageTest {
    @TempDir
    Path folder;

    private void runTool(Path where, String... command) throws Exception {
        assertThat(new ProcessBuilder(command)
                        .directory(where.toFile())
                        .inheritIO()
                        .redirectInput(ProcessBuilder.Redirect.PIPE)
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void unpackedElsewhereItRunsFromItsOwnFiles() throws Exception {
        String archive = new Command(folder, Map.of(), "package", "--output", ".")
                .awaitExit(0)
                .strip();
        Path elsewhere = Files.createDirectory(folder.resolve("some where"));
        runTool(elsewhere, "tar", "-xzf", folder.resolve(archive).toString());
        Path home = elsewhere.resolve("nifi-cdc-" + Checkout.VERSION);
        runTool(home, "sha256sum", "--check", "--quiet", "SHA256SUMS");
        assertThat(List.of(
                        "LICENSE",
                        "licenses/NOTICE",
                        "flow-definitions/mysql-to-snowflake.json",
                        "monitoring/alerts.yml"))
                .allSatisfy(file -> assertThat(home.resolve(file)).isNotEmptyFile());

        Path launcher = home.resolve("cdc");
        assertThat(new Command(launcher, folder, Map.of(), "build").awaitExit(0).lines())
                .allMatch(file -> file.startsWith(home.toString()));
        assertThat(new Command(launcher, folder, Map.of(), "test").awaitExit(1)).contains("needs a checkout");
        try (Command demo = new Command(launcher, folder, Map.of(), "demo", "--seconds", "5")) {
            assertThat(demo.awaitExit(0)).contains("The copy equals the source");
        }
        LocalMySql mysql = SharedMySql.SERVER;
        String table = SharedMySql.newDatabase() + ".t";
        mysql.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY); INSERT INTO " + table + " VALUES (1)");
        try (Command run = new Command(
                launcher,
                folder,
                Map.of("MYSQL_PWD", mysql.password()),
                "run",
                "--url",
                mysql.url(),
                "--user",
                LocalMySql.USER,
                "--tables",
                table)) {
            run.awaitOutput("\\.t +INCREMENTAL_REPLICATION +1 ");
            new LoginChecks(run, folder.resolve("copy.duckdb.nifi")).assertAll();
            run.askToStop();
            run.awaitExit(0);
        }
    }
}
