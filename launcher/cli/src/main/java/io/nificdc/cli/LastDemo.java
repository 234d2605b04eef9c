package io.nificdc.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** Remembers the DuckDB file of the last {@code ./cdc demo} in this working directory, for {@code ./cdc sql}. */
final class LastDemo {
    private LastDemo() {}

    /** The path is stored in the cache, so that the demo leaves nothing in the user's folder. */
    private static Path note() {
        UUID here = UUID.nameUUIDFromBytes(System.getProperty("user.dir").getBytes(UTF_8));
        return Path.of(System.getProperty("cdc.cache", "."), "demos", here.toString());
    }

    static void remember(Path file) throws IOException {
        Files.createDirectories(note().getParent());
        Files.writeString(note(), file.toString());
    }

    static Optional<Path> file() throws IOException {
        return Files.exists(note())
                ? Optional.of(Path.of(Files.readString(note()))).filter(Files::exists)
                : Optional.empty();
    }
}
