package io.nificdc.servers.mysql;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.commons.io.FileUtils;

/** A data folder that is initialised once and then copied, which is quicker than initialising each. */
final class DataTemplate {
    @FunctionalInterface
    interface Initializer {
        void fill(Path data) throws IOException, InterruptedException;
    }

    private DataTemplate() {}

    /** Makes the template first if there is none yet. */
    static void copy(Path template, Initializer initializer, Path data) throws IOException, InterruptedException {
        if (Files.notExists(template)) {
            Path fresh = Files.createTempDirectory(template.getParent(), "initializing");
            try {
                initializer.fill(fresh);
                // Each server must make an identity and keys of its own.
                try (DirectoryStream<Path> identity = Files.newDirectoryStream(fresh, "{auto.cnf,*.pem}")) {
                    for (Path file : identity) {
                        Files.delete(file);
                    }
                }
                Files.move(fresh, template, StandardCopyOption.ATOMIC_MOVE);
            } catch (FileSystemException e) {
                // Another process may have been quicker.
                if (Files.notExists(template)) {
                    throw e;
                }
            } finally {
                FileUtils.deleteDirectory(fresh.toFile());
            }
        }
        FileUtils.copyDirectory(template.toFile(), data.toFile());
    }
}
