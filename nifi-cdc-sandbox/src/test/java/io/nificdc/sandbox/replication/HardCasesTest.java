package io.nificdc.sandbox.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.sandbox.SharedMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each script's "before" goes through the snapshot and its "after" through the log. The copy must end up equal. */
class HardCasesTest extends PipelineTest {
    private static final Pattern SERVER_SETTING = Pattern.compile("(?m)^-- server: (\\w+)=(.*)$");
    private static final Pattern NEEDS_SNAPSHOT = Pattern.compile(
            "(?i)\\b(ALTER|TRUNCATE|RENAME|CREATE|binlog_format|binlog_row_image|binlog_row_value_options)\\b");

    static List<Named<Path>> scripts() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/cases"))) {
            return files.sorted()
                    .map(file -> Named.of(file.getFileName().toString(), file))
                    .toList();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("scripts")
    void theCopyEqualsTheSource(Path script) throws Exception {
        String[] parts = Files.readString(script).split("(?m)^-- (before|after)$");
        Matcher setting = SERVER_SETTING.matcher(parts[0]);
        try (AutoCloseable ignored = setting.find() ? SharedMySql.setting(setting.group(1), setting.group(2)) : null) {
            pipeline.execute(parts[1]);
            pipeline.assertCopied();
            pipeline.reports.clear();

            pipeline.execute(parts[2]);
            pipeline.assertCopied();
        }
        // A needless snapshot would hide a fault in decoding the log.
        assertThat(pipeline.reports.stream().anyMatch(line -> line.endsWith("to SNAPSHOT_REPLICATION")))
                .as("%s", pipeline.reports)
                .isEqualTo(NEEDS_SNAPSHOT.matcher(parts[2]).find());
        assertThat(pipeline.troubles).isEmpty();
    }
}
