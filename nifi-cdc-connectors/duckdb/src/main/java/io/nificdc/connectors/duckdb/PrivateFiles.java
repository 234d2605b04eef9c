package io.nificdc.connectors.duckdb;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.apache.commons.io.FileUtils;

/**
 * Keeps other users from reading a DuckDB file, its log and its temporary folder. DuckDB leaves file modes to the
 * umask, and a process that has opened a file keeps its access after a chmod. So each of the three is created as
 * private here, before DuckDB would create it.
 */
final class PrivateFiles {
    private static final Set<PosixFilePermission> FILE_MODE = PosixFilePermissions.fromString("rw-------");
    private static final Set<PosixFilePermission> FOLDER_MODE = PosixFilePermissions.fromString("rwx------");

    private final Path file;
    private final Path log;
    private final Path temporaryFolder;
    private final boolean hasModes;

    PrivateFiles(Path file) {
        this.file = file;
        log = file.resolveSibling(file.getFileName() + ".wal");
        temporaryFolder = file.resolveSibling(file.getFileName() + ".tmp");
        hasModes = file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    Path log() {
        return log;
    }

    Path temporaryFolder() {
        return temporaryFolder;
    }

    /**
     * Makes the file and its temporary folder private. The folder is never removed, and so shows that this has been
     * done once. Before that, a world-readable mode is attributed to the umask; afterwards it is respected as the
     * user's wish.
     */
    void prepare() throws IOException {
        if (Files.isDirectory(temporaryFolder) && !isReadableByAll(temporaryFolder)) {
            return;
        }
        if (Files.exists(file) && isReadableByAll(file)) {
            restrict(file, FILE_MODE);
        }
        if (Files.isDirectory(temporaryFolder)) {
            restrict(temporaryFolder, FOLDER_MODE);
        } else {
            Files.createDirectory(temporaryFolder, attributes(FOLDER_MODE));
        }
    }

    /** Moves a new database from the temporary folder, where nobody else could open it, to the file's path. */
    void moveIntoPlace(Path draft) throws IOException {
        restrict(draft, FILE_MODE);
        if (Files.notExists(file)) {
            // The log of a deleted file would not fit the new one.
            Files.deleteIfExists(log);
            Files.move(draft, file);
        }
    }

    /**
     * DuckDB deletes its log when it opens the file and at each checkpoint, but appends to an empty one that it finds.
     */
    void prepareLog() throws IOException {
        if (Files.notExists(log)) {
            Files.createFile(log, attributes(FILE_MODE));
        } else {
            restrict(log, FILE_MODE);
        }
    }

    /** DuckDB leaves behind a log that it has never written to. Call this while the file is still held. */
    void deleteEmptyLog() {
        if (log.toFile().length() == 0) {
            FileUtils.deleteQuietly(log.toFile());
        }
    }

    private boolean isReadableByAll(Path path) throws IOException {
        return hasModes && Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_READ);
    }

    private FileAttribute<?>[] attributes(Set<PosixFilePermission> mode) {
        return hasModes ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(mode)} : new FileAttribute<?>[0];
    }

    private void restrict(Path path, Set<PosixFilePermission> mode) throws IOException {
        try {
            if (hasModes) {
                Files.setPosixFilePermissions(path, mode);
            }
        } catch (FileSystemException refused) {
            // The mode cannot be set on a mount that fixes it, such as FAT or SMB, or on another user's file.
        }
    }
}
