package io.nificdc.testkit.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A real file system that can be filled up: a tmpfs. Mounting one needs root. */
public final class SmallDisk implements AutoCloseable {
    public final Path folder;

    public SmallDisk(Path mountPoint) throws IOException, InterruptedException {
        folder = Files.createDirectories(mountPoint).toAbsolutePath();
        assertThat(run("mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder.toString()))
                .as("mounting a tmpfs needs root on Linux")
                .isTrue();
    }

    /** Takes all but so many bytes of the free space, until the result is closed. */
    public AutoCloseable fill(long bytesLeft) throws IOException {
        Path filler = Files.createFile(folder.resolve("filler"));
        FileStore disk = Files.getFileStore(folder);
        for (long free = disk.getUsableSpace(); free > bytesLeft; free = disk.getUsableSpace()) {
            try {
                Files.write(filler, new byte[Math.toIntExact(free - bytesLeft)], StandardOpenOption.APPEND);
            } catch (IOException e) {
                // A running connector may take some of the space first.
                assertThat(e).hasMessageContaining("No space left on device");
            }
        }
        return () -> Files.delete(filler);
    }

    private static boolean run(String... command) throws IOException, InterruptedException {
        return new ProcessBuilder(command)
                        .inheritIO()
                        .redirectInput(ProcessBuilder.Redirect.PIPE)
                        .start()
                        .waitFor()
                == 0;
    }

    @Override
    public void close() throws IOException, InterruptedException {
        assertThat(run("umount", "--lazy", folder.toString())).isTrue();
    }
}
