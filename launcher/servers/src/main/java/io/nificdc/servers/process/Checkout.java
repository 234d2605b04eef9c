package io.nificdc.servers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;

/** The project's own files, and the programs that {@code ./cdc} can provide. */
public final class Checkout {
    public static final Path HOME = Path.of(System.getProperty("cdc.home", ".")).toAbsolutePath();
    public static final Path LAUNCHER = HOME.resolve("cdc");
    public static final Path FLOW_DEFINITIONS = HOME.resolve("flow-definitions");
    public static final String VERSION = resource("/version.txt").strip();

    /** Whether this is an unpacked {@code ./cdc package}, which has its files in other places. */
    private static final boolean PACKAGED = Files.exists(HOME.resolve("SHA256SUMS"));

    public static final Path LIB =
            PACKAGED ? Path.of(System.getProperty("cdc.lib", "")) : HOME.resolve("launcher/cli/target/lib");
    public static final Path NIFI_LIB = HOME.resolve(PACKAGED ? "launcher/nifi-lib" : "launcher/cli/target/nifi-lib");
    public static final Path NAR =
            HOME.resolve((PACKAGED ? "" : "nifi-cdc-nar/target/") + "nifi-cdc-nar-" + VERSION + ".nar");

    private Checkout() {}

    /** A program of the JDK that this process runs on. */
    public static String javaTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public static String resource(String name) {
        try (InputStream in = requireNonNull(Checkout.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The folder of a conda-forge package, or of Debian's MariaDB, which is installed if need be, with others beside it. */
    public static Path provide(String condaPackage, String... beside) throws IOException, InterruptedException {
        Process launcher = new ProcessBuilder(
                        ArrayUtils.insert(0, beside, "bash", LAUNCHER.toString(), "provide", condaPackage))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String folder = new String(launcher.getInputStream().readAllBytes(), UTF_8).strip();
        if (launcher.waitFor() != 0) {
            throw new IOException(condaPackage + " could not be installed");
        }
        return Path.of(folder);
    }
}
