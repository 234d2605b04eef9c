package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.apache.commons.lang3.ArrayUtils;

/** Writes NARs with the jar tool, since NiFi cannot unpack one whose manifest comes before its folder. */
final class Nars {
    private Nars() {}

    static Path pack(Path contents, String id) throws IOException {
        Path nar = contents.resolveSibling(id + ".nar");
        jar(nar, "Nar-Group: test\nNar-Id: " + id + "\nNar-Version: 1\n", "--create", "-C", contents.toString(), ".");
        return nar;
    }

    static Path restamp(Path original, String version, Path folder) throws IOException {
        Path nar = Files.copy(original, folder.resolve(version + ".nar"));
        jar(nar, "Nar-Version: " + version + "\n", "--update");
        return nar;
    }

    private static void jar(Path nar, String manifest, String... operation) throws IOException {
        Path attributes = Files.writeString(Path.of(nar + ".mf"), manifest);
        String[] arguments = ArrayUtils.addAll(
                new String[] {"--no-compress", "--file=" + nar, "--manifest=" + attributes}, operation);
        assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
