package io.nificdc.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateFilesTest {
    @Test
    void aFileSystemWithoutModesGetsTheSameFiles(@TempDir Path folder) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("files.zip"), Map.of("create", "true"))) {
            assertThat(zip.supportedFileAttributeViews()).doesNotContain("posix");
            Path file = zip.getPath("/copy.duckdb");
            PrivateFiles files = new PrivateFiles(file);

            files.prepare();
            files.moveIntoPlace(Files.writeString(files.temporaryFolder().resolve("draft"), "header"));
            files.prepareLog();
            files.prepare();
            files.prepareLog();

            assertThat(file).hasContent("header");
            assertThat(files.log()).isEmptyFile();
        }
    }
}
