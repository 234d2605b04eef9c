package io.nificdc.lab.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;

/**
 * What one timed run took.
 *
 * @param peakMegabytes the process's greatest resident size, from its start
 */
record Usage(double seconds, double cpuSeconds, double peakMegabytes) {
    static double cpuSeconds(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** Only Linux tells it. */
    static double peakMegabytes(ProcessHandle process) throws IOException {
        Path status = Path.of("/proc", Long.toString(process.pid()), "status");
        return Files.notExists(status)
                ? Double.NaN
                : Long.parseLong(StringUtils.substringBetween(Files.readString(status), "VmHWM:", "kB")
                                .strip())
                        / 1024.0;
    }
}
