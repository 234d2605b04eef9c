package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.testkit.source.SharedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs scripts whose "before" goes through the snapshot and whose "after" goes through the log. */
@Tag("essential")
class PostgresCasesTest extends PostgresTestBase {
    private LocalPostgres ownServer;

    /** Its head may give settings of the "server", the database's "encoding", options of the "publication", and why it "May heal". */
    record Script(String name, String head, String before, String after) {
        Optional<String> line(String heading) {
            return Pattern.compile("(?m)^-- " + heading + ": (.*)$")
                    .matcher(head)
                    .results()
                    .map(line -> line.group(1))
                    .findFirst();
        }

        boolean isRefused() {
            return line("encoding").equals(Optional.of("SQL_ASCII"));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** The system property {@code cases} is a regex that picks some by name. */
    static List<Script> scripts() throws IOException {
        return all().stream().filter(script -> !script.isRefused()).toList();
    }

    private static List<Script> all() throws IOException {
        List<Script> scripts = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/cases"))) {
            for (Path file : files.sorted().toList()) {
                String[] parts = Files.readString(file).split("(?m)^-- (before|after)$");
                scripts.add(new Script(file.getFileName().toString(), parts[0], parts[1], parts[2]));
            }
        }
        Pattern wanted = Pattern.compile(System.getProperty("cases", ""));
        return scripts.stream()
                .filter(script -> wanted.matcher(script.name).find())
                .toList();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("scripts")
    void inDuckDb(Script script) throws Exception {
        begin(script, null);
        run(script.after);
        assertExact(script);
    }

    @Tag("long")
    @ParameterizedTest(name = "{0}")
    @MethodSource("scripts")
    void inTheStandIn(Script script) throws Exception {
        begin(script, IngestionMethod.SNOWPIPE_STREAMING);
        run(script.after);
        assertExact(script);
    }

    /** In the other tests, all of "after" is a backlog by the time that the connector reads it. */
    @Tag("long")
    @ParameterizedTest(name = "{0}")
    @MethodSource("scripts")
    void whileTheConnectorRuns(Script script) throws Exception {
        begin(script, null);
        pipeline.catchUp(pipeline.allTables());
        FutureTask<String> after = new FutureTask<>(() -> run(script.after));
        Thread.ofVirtual().start(after);
        pipeline.runUntil(after::isDone);
        after.get();
        assertExact(script);
    }

    @Test
    void aDatabaseWithoutAnEncodingIsRefusedAtTheStart() throws Exception {
        for (Script script : all().stream().filter(Script::isRefused).toList()) {
            chooseServer(script);
            run(script.before);
            pipeline.runUntil(() -> !pipeline.troubles.isEmpty());

            assertThat(pipeline.troubles).allMatch(trouble -> trouble.contains("SQL_ASCII"));
            assertThat(pipeline.verify()).singleElement().asString().contains("SQL_ASCII");
            assertThat(ownServer.query("SELECT count(*) FROM pg_replication_slots"))
                    .isEqualTo("0");
        }
    }

    @Tag("long")
    @Test
    void aCharacterThatUnicodeLacksFailsOnlyItsTableWhileItIsThere() throws Exception {
        begin(
                new Script(
                        "",
                        "-- encoding: WIN1252",
                        "CREATE TABLE legacy (id int PRIMARY KEY, name text); CREATE TABLE orders (id int PRIMARY KEY);",
                        ""),
                null);
        run("INSERT INTO legacy VALUES (1, convert_from('\\x81', 'WIN1252')); INSERT INTO orders VALUES (1);");
        pipeline.runUntil(() -> pipeline.viewState("legacy").startsWith("FAILED"));

        pipeline.assertCopied("orders");
        assertThat(pipeline.troubles).isEmpty();
    }

    private void chooseServer(Script script) throws Exception {
        if (Stream.of("server", "encoding", "publication")
                .anyMatch(heading -> script.line(heading).isPresent())) {
            ownServer = new LocalPostgres(
                    SharedPostgres.newFolder(),
                    LocalPostgres.PACKAGE,
                    script.line("server")
                            .orElse("")
                            .replaceAll("=(\\S+)", "='$1'")
                            .split(" "));
            if (script.line("encoding").isPresent()) {
                ownServer.recreateDatabase(script.line("encoding").get());
            }
            pipeline.close();
            pipeline = new PostgresPipeline(folder, ownServer);
            if (script.line("publication").isPresent()) {
                pipeline.publish(
                        "FOR ALL TABLES WITH (" + script.line("publication").get() + ")");
            }
        }
    }

    private void begin(Script script, IngestionMethod method) throws Exception {
        chooseServer(script);
        replicateBy(method);
        run(script.before);
        pipeline.assertCopied();
        pipeline.reports.clear();
    }

    /** Unlike the JDBC driver, psql leaves the server's settings as they are, and commits each statement. */
    private String run(String sql) throws IOException, InterruptedException {
        Path file = Files.writeString(
                folder.resolve("script.sql"),
                "SET client_encoding = 'UTF8'; SET search_path = " + pipeline.database + ";\n" + sql);
        return pipeline.postgres.process.run(
                "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file=" + file, LocalPostgres.DATABASE);
    }

    /** A needless snapshot would hide a fault in decoding the log. */
    private void assertExact(Script script) throws Exception {
        pipeline.assertCopied();
        if (script.line("May heal").isEmpty()) {
            assertThat(pipeline.snapshotted()).as("%s", pipeline.reports).isEmpty();
        }
        assertThat(pipeline.troubles).isEmpty();
    }

    @AfterEach
    @Override
    public void closePipeline() throws Exception {
        try (LocalPostgres unused = ownServer) {
            super.closePipeline();
        }
    }
}
