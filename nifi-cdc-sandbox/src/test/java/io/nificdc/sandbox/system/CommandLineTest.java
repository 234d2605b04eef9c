package io.nificdc.sandbox.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nificdc.sandbox.SharedMySql;
import io.nificdc.sandbox.copy.Comparison;
import io.nificdc.sandbox.copy.DuckDbCopy;
import io.nificdc.sandbox.copy.SnowflakeCopy;
import io.nificdc.sandbox.mysql.Bank;
import io.nificdc.sandbox.mysql.LocalMySql;
import io.nificdc.sandbox.source.Traffic;
import io.nificdc.sandbox.standin.Settings;
import io.nificdc.sandbox.standin.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("nifi")
class CommandLineTest {
    private static final LocalMySql MYSQL = SharedMySql.SERVER;

    @TempDir
    Path folder;

    private Command run(String... more) throws IOException {
        return new Command(
                folder,
                Map.of(
                        "MYSQL_PWD",
                        MYSQL.password(),
                        "CDC_CACHE",
                        folder.resolve("cache").toString()),
                Stream.concat(Stream.of("run", "--url", MYSQL.url(), "--user", LocalMySql.USER), Stream.of(more))
                        .toArray(String[]::new));
    }

    private Command status(Path copy) throws IOException {
        return new Command(folder, Map.of(), "status", "--file", copy.toString());
    }

    private Command sql(String statement) throws IOException {
        return new Command(folder, Map.of("CDC_CACHE", folder.resolve("cache").toString()), "sql", statement);
    }

    @Test
    void theDemoEndsWithEqualTablesInTheStandIn() throws Exception {
        assertDemoEndsEqual("snowflake-stand-in");
    }

    @Test
    @Tag("long")
    void andInDuckDb() throws Exception {
        assertDemoEndsEqual("duckdb");
    }

    private void assertDemoEndsEqual(String destination) throws Exception {
        try (Command demo = new Command(folder, Map.of(), "demo", "--destination", destination, "--seconds", "8")) {
            demo.awaitOutput("Canvas: +http://127.0.0.1:\\d+/nifi/");

            assertThat(demo.awaitExit(0))
                    .containsPattern("shop.orders +(\\d+) +\\1 +equal")
                    .contains("The copy equals the source");
        }
    }

    @Test
    void runAnswersQueriesUnderTrafficAndGoesOnWhereItStopped() throws Exception {
        Bank bank = SharedMySql.newBank();
        String[] options = {
            "--tables",
            bank.named("$.checking, $.savings, $.typo"),
            "--file",
            "my copies/bank.duckdb",
            "-p",
            "fetch size = 500"
        };
        Path copy = folder.resolve("my copies/bank.duckdb");
        assertThat(run(ArrayUtils.add(options, "--dry-run")).awaitExit(1))
                .contains("Key: id.", "CREATE TABLE", bank.named("! Table $.typo"), "No data has moved");
        assertThat(copy).doesNotExist();
        assertThat(status(copy).awaitExit(1)).contains("Not healthy");
        try (Traffic ignored = bank.transfers(1);
                Command first = run(options)) {
            assertThat(first.awaitOutput("checking +INCREMENTAL_REPLICATION +[\\d,]+ +\\d+ s\\n.*savings +INCREMENTAL"))
                    .contains(bank.named("$.typo does not exist"));
            assertThat(sql(bank.sumQuery(new DuckDbCopy(copy))).awaitExit(0)).contains(Long.toString(Bank.TOTAL));
            assertThat(sql(bank.named("DROP TABLE $.savings")).awaitExit(1)).contains("read-only");
            assertThat(run(options).awaitExit(1)).contains("Another ./cdc run");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of(copy + ".nifi"))))
                    .isEqualTo("rwx------");

            first.askToStop();
            assertThat(first.awaitExit(0)).doesNotContain(MYSQL.password());
            assertThat(Path.of(copy + ".wal")).doesNotExist();
        }
        String[] dryRun = {"--tables", bank.named("$.savings"), "--file", copy.toString(), "--dry-run"};
        assertThat(run(dryRun).awaitExit(0)).contains("savings exists, and is kept");
        assertThat(run(ArrayUtils.addAll(dryRun, "--folder", "new")).awaitExit(1))
                .contains("belongs to another connector");
        MYSQL.execute(bank.named("DELETE FROM $.savings LIMIT 1000"));

        Command second = run(options);
        try (second) {
            assertThat(second.awaitOutput("savings +INCREMENTAL_REPLICATION +[\\d,]+ +0 s"))
                    .doesNotContain("SNAPSHOT_REPLICATION");
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> MYSQL.compare(new DuckDbCopy(copy), bank.tables).stream()
                            .allMatch(Comparison::isEqual));
        }
        second.awaitExit(137);
    }

    @Test
    @Tag("long")
    void runTakesAKeyFileAndReplicatesIntoSnowflake() throws Exception {
        Bank bank = SharedMySql.newBank();
        try (StandIn standIn = new StandIn(folder.resolve("stand-in"))) {
            Map<String, String> parameters = new HashMap<>(standIn.parameters());
            String key = parameters.remove("Snowflake Private Key");
            Files.writeString(folder.resolve("my key.p8"), key);
            parameters.put("Snowflake Private Key File", "my key.p8");
            String[] options = Stream.concat(
                            Stream.of("--destination", "Snowflake", "--regex", bank.named("$\\..*")),
                            parameters.entrySet().stream().flatMap(parameter -> Stream.of("-p", parameter.toString())))
                    .toArray(String[]::new);

            standIn.settings.grants.remove(Settings.Grant.CREATE_SCHEMA);
            assertThat(run(options).awaitExit(1)).contains("GRANT CREATE SCHEMA");
            standIn.settings.grants.add(Settings.Grant.CREATE_SCHEMA);
            assertThat(run(ArrayUtils.add(options, "--dry-run")).awaitExit(0)).contains("CREATE TABLE", "NUMBER(38,0)");

            try (Command command = run(options)) {
                command.awaitOutput("checking +INCREMENTAL_REPLICATION.*\\n.*savings +INCREMENTAL");
                command.askToStop();
                assertThat(command.awaitExit(0))
                        .contains("snowflake://127.0.0.1")
                        .doesNotContain(key);
            }
            assertThat(MYSQL.compare(new SnowflakeCopy(standIn.parameters()), bank.tables))
                    .allMatch(Comparison::isEqual);
        }
    }

    @Test
    void runExplainsMistakesBeforeItStartsAnything() throws Exception {
        Files.writeString(folder.resolve("mine.txt"), "mine");

        assertThat(run().awaitExit(1)).contains("--tables");
        assertThat(run("--tables", "orders").awaitExit(1)).contains("database.table");
        assertThat(run("--tables", "a.b", "-p", "Fetch Sise=1").awaitExit(1)).contains("Fetch Sise", "Fetch Size");
        assertThat(run("--tables", "a.b", "--destination", "snowflake").awaitExit(1))
                .contains("Snowflake Account Identifier must be set");
        assertThat(run("--tables", "a.b", "--folder", ".").awaitExit(1)).contains("holds other files");
        assertThat(new Command(folder, Map.of(), "run", "--url", MYSQL.url(), "--user", "cdc", "--tables", "a.b")
                        .awaitExit(1))
                .contains("MYSQL_PWD");
        assertThat(new Command(
                                folder,
                                Map.of("MYSQL_PWD", "wrong"),
                                "run",
                                "--url",
                                MYSQL.url(),
                                "--user",
                                "cdc",
                                "--tables",
                                "a.b")
                        .awaitExit(1))
                .contains("Access denied");
        assertThat(folder).isDirectoryNotContaining("glob:**.nifi");
    }

    /** The download is a local file that records how it is called, and the PATH has no micromamba. */
    @Test
    void theLauncherFetchesMicromambaWhereThereIsNone() throws Exception {
        Path bin = Files.createDirectory(folder.resolve("bin"));
        for (String tool : "bash dirname uname sed curl chmod mv rm touch mkdir".split(" ")) {
            Files.createSymbolicLink(
                    bin.resolve(tool),
                    Stream.of(System.getenv("PATH").split(":"))
                            .map(entry -> Path.of(entry, tool))
                            .filter(Files::isExecutable)
                            .findFirst()
                            .orElseThrow());
        }
        Path release =
                Files.writeString(folder.resolve("release"), "#!/bin/sh\necho \"called: $*\"\nmkdir -p \"$7\"\n");
        Path cache = folder.resolve("a cache");
        Map<String, String> environment = Map.of(
                "PATH",
                bin.toString(),
                "CDC_CACHE",
                cache.toString(),
                "CDC_MICROMAMBA_URL",
                release.toUri().toString());

        assertThat(new Command(folder, environment, "provide", "tool=1").awaitExit(0))
                .contains("Downloading micromamba", "--override-channels --channel conda-forge tool=1");
        assertThat(new Command(folder, environment, "provide", "tool=1").awaitExit(0))
                .isEqualToIgnoringNewLines(cache.resolve("tool-1").toString());
    }
}
