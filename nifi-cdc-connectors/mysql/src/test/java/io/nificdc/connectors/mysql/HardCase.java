package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.SharedMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A script whose "before" goes through the snapshot and whose "after" through the log. Its first lines may say which
 * tables must be "read again", which servers it is "not on", and what the "server" must have set.
 */
record HardCase(String name, String head, String before, String after) {
    static List<HardCase> on(LocalMySql.Kind kind) throws IOException {
        List<HardCase> cases = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/cases"))) {
            for (Path file : files.sorted().toList()) {
                String[] parts = Files.readString(file).split("(?m)^-- (before|after)$");
                cases.add(new HardCase(file.getFileName().toString(), parts[0], parts[1], parts[2]));
            }
        }
        return cases.stream()
                .filter(script -> !script.words("not on").contains(kind.name()))
                .toList();
    }

    private List<String> words(String heading) {
        return Pattern.compile("(?m)^-- " + heading + ": (.*)$")
                .matcher(head)
                .results()
                .flatMap(line -> Stream.of(line.group(1).split("[ =]")))
                .toList();
    }

    /** The whole of "after" is a backlog by the time that the connector reads it. */
    void assertCopiedBy(MySqlPipeline pipeline) throws Exception {
        List<String> setting = words("server");
        try (AutoCloseable ignored =
                setting.isEmpty() ? null : SharedMySql.setting(pipeline.mysql, setting.get(0), setting.get(1))) {
            pipeline.execute(before);
            pipeline.assertCopied();
            pipeline.reports.clear();
            pipeline.execute(after);
            pipeline.assertCopied();
        }
        // A needless snapshot would hide a fault in decoding the log. Whether a statement spares its neighbours depends
        // on the server's past.
        Set<String> readAgain = pipeline.snapshotted();
        if (after.contains("'STATEMENT'")) {
            assertThat(readAgain).containsAll(words("read again"));
        } else {
            assertThat(readAgain).as("%s", pipeline.reports).containsExactlyInAnyOrderElementsOf(words("read again"));
        }
        assertThat(pipeline.troubles).isEmpty();
    }

    @Override
    public String toString() {
        return name;
    }
}
