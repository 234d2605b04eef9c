package io.nificdc.servers.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Folders that only this user can enter. */
public final class PrivateFolders {
    private PrivateFolders() {}

    /** Also closes a folder that exists already. Returns its absolute path. */
    public static Path create(Path folder) throws IOException {
        return Files.setPosixFilePermissions(
                        Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"))
                .toAbsolutePath();
    }
}
