package io.nificdc.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which status, verify and sql find a {@code ./cdc run}. */
final class FolderOptions {
    @Option(names = "--file", description = "The DuckDB file that ./cdc run was given. By default, copy.duckdb.")
    @Nullable
    Path file;

    @Option(
            names = "--folder",
            description = "The folder that ./cdc run was given. By default, <file>.nifi or snowflake.nifi")
    @Nullable
    Path folder;

    RunFolder runFolder() {
        if (folder != null) {
            return new RunFolder(folder);
        }
        return file != null ? RunFolder.beside(file) : RunFolder.defaultFolder();
    }
}
