package io.nificdc.connectors.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.TableId;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jazzer damages real events, in a JVM whose small heap shows any allocation that the input does not bound. */
@Tag("integration")
class DecoderFuzzTest {
    @TempDir
    Path folder;

    @Test
    void damagedBytesGiveAClearErrorAndNeverHang() throws Exception {
        fuzz(150_000);
    }

    @Test
    @Tag("long")
    void norDoManyMore() throws Exception {
        fuzz(Long.getLong("fuzz.runs", 3_000_000));
    }

    private void fuzz(long runs) throws Exception {
        Path corpus = Files.createDirectory(folder.resolve("corpus"));
        List<String> lines = Files.readAllLines(Path.of("src/test/resources/row-events.txt"));
        for (int i = 1; i < lines.size(); i++) {
            String[] parts = lines.get(i).split(" ");
            int mapBytes = parts[1].length() / 2;
            byte[] seed = HexFormat.of()
                    .parseHex("%02x%02x%02x%s%s"
                            .formatted(Integer.parseInt(parts[0]), mapBytes & 0xFF, mapBytes >> 8, parts[1], parts[2]));
            assertThat(DecoderTarget.decode(seed)).isPositive();
            Files.write(corpus.resolve("rows" + i), seed);
        }
        // [1, "a"], and POINT(0 0).
        Files.write(corpus.resolve("json"), HexFormat.of().parseHex("000202000c000501000c0a000161"));
        Files.write(corpus.resolve("geometry"), HexFormat.of().parseHex("01000000000101000000" + "00".repeat(16)));
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-cp",
                        classPath(),
                        Jazzer.class.getName(),
                        "--target_class=" + DecoderTarget.class.getName(),
                        "--instrumentation_includes=io.nificdc.**",
                        "--custom_hook_includes=io.nificdc.**",
                        "-seed=1",
                        "-runs=" + runs,
                        "-max_len=4096",
                        "-timeout=20",
                        // libFuzzer's peak memory starts at that of the test's JVM, which Linux passes on to a child
                        // process.
                        "-rss_limit_mb=0",
                        corpus.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(jazzer.getInputStream().readAllBytes(), UTF_8);
        assertThat(jazzer.waitFor())
                .as("%s", output.substring(Math.max(0, output.indexOf("== "))))
                .isZero();
        assertThat(output).contains("Done " + runs + " runs");
        output.lines().filter(line -> line.contains("DONE")).forEach(System.out::println);
    }

    /** Jazzer scans all of it, which the drivers would make too much for the heap. */
    private static String classPath() {
        return Stream.of(
                        Jazzer.class,
                        FuzzedDataProvider.class,
                        DecoderTarget.class,
                        TableMap.class,
                        TableId.class,
                        ObjectMapper.class,
                        JsonFactory.class,
                        JsonInclude.class,
                        StringUtils.class)
                .map(type -> Path.of(URI.create(type.getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .toString()))
                        .toString())
                .collect(joining(File.pathSeparator));
    }
}
