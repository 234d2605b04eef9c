package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.lab.chaos.ConsistencyChecker;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.Bank;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.source.Traffic;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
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
                        "monitoring/alerts.yml",
                        "cdc.schema.json",
                        "service/cdc.service",
                        "service/Dockerfile"))
                .allSatisfy(file -> assertThat(home.resolve(file)).isNotEmptyFile());

        Path launcher = home.resolve("cdc");
        assertThat(new Command(launcher, folder, Map.of(), "build").awaitExit(0).lines())
                .allMatch(file -> file.startsWith(home.toString()));
        assertThat(new Command(launcher, folder, Map.of(), "test").awaitExit(1)).contains("needs a checkout");
        try (Command demo = new Command(launcher, folder, Map.of(), "demo", "--seconds", "5")) {
            assertThat(demo.awaitExit(0)).contains("The copy equals the source");
        }
        walkThroughTheReadme(launcher, Files.createDirectory(folder.resolve("empty")));
    }

    private static void walkThroughTheReadme(Path launcher, Path work) throws Exception {
        LocalMySql mysql = SharedMySql.SERVER;
        Bank bank = SharedMySql.newBank();
        mysql.execute(
                bank.named(
                        "CREATE TABLE $.users (id INT PRIMARY KEY, email TEXT, password TEXT); INSERT INTO $.users VALUES (1, 'a@example.com', 'planted')"));
        Map<String, String> secrets = Map.of(
                "MYSQL_PWD_FILE",
                Files.writeString(work.resolveSibling("password"), mysql.password() + "\n")
                        .toString());
        Cli cdc = new Cli(launcher, work, secrets);
        Path file = work.resolve("cdc.yaml");
        DuckDbCopy copy = new DuckDbCopy(work.resolve("copy.duckdb"));
        try (Traffic ignored = bank.transfers(1)) {
            cdc.run(0, "init", "--url", mysql.url(), "--user", LocalMySql.USER);
            String written = Files.readString(file);
            assertThat(written)
                    .containsPattern(bank.named("$.checking: +# [\\d.]+ [KM]B"))
                    .contains("# exclude: [password]", "# hash: [email]");
            assertThat(cdc.run(1, "init", "--url", mysql.url(), "--user", LocalMySql.USER))
                    .contains("exists");
            String head = written.substring(0, written.indexOf("\ntables:"))
                    + bank.named("\ntables:\n  $.checking:\n  $.savings:\n");
            Files.writeString(file, head);
            assertThat(cdc.run(0, "plan")).containsPattern("add +\\S+checking +loaded \\(");
            assertThat(copy.file()).doesNotExist();

            try (Command run = cdc.start("run")) {
                run.awaitOutput("INFO Healthy");
                new LoginChecks(run, work.resolve("copy.duckdb.nifi")).assertAll();
                ProcessHandle nifi = run.nifi();
                assertThat(cdc.run(0, "plan"))
                        .as("a busy connector gives the file up for the plan")
                        .contains("Nothing would change");
                try (ConsistencyChecker auditor = new ConsistencyChecker(bank, copy)) {
                    Files.writeString(file, head + bank.named("  $.users: {exclude: [password]}\n"));
                    assertThat(cdc.run(0, "apply"))
                            .containsPattern("add +\\S+users")
                            .containsPattern("hide +\\S+users +excluded: password")
                            .contains("looks personal");
                    Command.awaitRows(copy.file(), bank.named("$.users"), 1);
                    assertThat(cdc.run(0, "apply")).contains("Nothing would change");

                    Files.writeString(file, head + bank.named("  $.users: {exclude: [email]}\n"));
                    assertThat(cdc.run(1, "apply"))
                            .containsPattern("ERASE +\\S+users +the copied values of email")
                            .contains("release: [password]", "add --yes");
                    assertThat(cdc.run(0, "sql", bank.named("FROM $.users"))).contains("a@example.com");
                    cdc.run(0, "apply", "--yes");
                    Canvas.eventually()
                            .untilAsserted(() -> assertThat(cdc.run(0, "sql", bank.named("FROM $.users")))
                                    .doesNotContain("a@example.com", "planted"));

                    Files.writeString(file, head + bank.named("  $.users: {exclude: [emial]}\n"));
                    assertThat(new ObjectMapper()
                                    .readTree(cdc.run(1, "plan", "--json"))
                                    .at("/problems/0/explanation")
                                    .asText())
                            .contains("emial");
                    assertThat(cdc.run(1, "apply", "--yes")).contains("Nothing was changed");
                    auditor.awaitCurrent();
                }
                assertThat(StringUtils.substringAfter(run.output(), "INFO Healthy"))
                        .as("unchanged tables go on")
                        .doesNotContainPattern("(checking|savings) (NEW|SNAPSHOT)");

                for (int round = 1; round <= 2; round++) {
                    mysql.execute(bank.named("SET sql_log_bin = 0; INSERT INTO $.users (id) VALUES (1" + round
                            + "); SET sql_log_bin = 1"));
                    assertThat(cdc.run(0, "backfill", bank.named("$.users"), bank.named("$.sav*")))
                            .contains("Loaded 2 tables again");
                    assertThat(cdc.run(0, "sql", bank.named("SELECT count(*) || ' rows' FROM $.users")))
                            .contains(1 + round + " rows");
                }
                assertThat(cdc.run(1, "backfill", bank.named("$.user"))).contains(bank.named("Did you mean $.users?"));
                assertThat(run.nifi()).isEqualTo(nifi);
                run.askToStop();
                assertThat(run.awaitExit(0).lines())
                        .hasSizeLessThan(100)
                        .allMatch(line -> line.matches("\\S+Z (INFO|WARN|ERROR) .*"));
            }
            Files.writeString(file, head);
        }
        cdc.run(0, "run", "--once");
        assertThat(mysql.compare(copy, bank.tables)).allMatch(Comparison::isEqual);
    }
}
