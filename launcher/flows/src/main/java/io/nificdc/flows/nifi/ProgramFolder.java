package io.nificdc.flows.nifi;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/**
 * The parent of NiFi's lib and work folders, as a path from NiFi's own folder. NiFi's Jetty cannot open them under a
 * path that is not ASCII, so in that case they go to a temporary folder. They hold no data.
 */
record ProgramFolder(Path path, boolean isTemporary) implements AutoCloseable {
    static ProgramFolder of(Path nifiFolder) throws IOException {
        String real = nifiFolder.toRealPath().toString();
        if (US_ASCII.newEncoder().canEncode(real)) {
            return new ProgramFolder(Path.of("."), false);
        }
        String prefix = "nifi-cdc-programs-" + UUID.nameUUIDFromBytes(real.getBytes(UTF_8)) + "-";
        Path fresh = Files.createTempDirectory(prefix);
        // A run that was killed may have left its temporary folder behind.
        try (DirectoryStream<Path> all = Files.newDirectoryStream(fresh.getParent(), prefix + "*")) {
            for (Path other : all) {
                if (!other.equals(fresh)
                        && Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(fresh))) {
                    FileUtils.deleteQuietly(other.toFile());
                }
            }
        }
        return new ProgramFolder(fresh, true);
    }

    @Override
    public void close() {
        if (isTemporary) {
            FileUtils.deleteQuietly(path.toFile());
        }
    }
}
