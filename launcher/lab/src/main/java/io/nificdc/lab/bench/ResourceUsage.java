package io.nificdc.lab.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;

/**
 * The time, CPU and memory that one run took.
 *
 * @param peakMegabytes the greatest resident size of the process since its start
 */
record ResourceUsage(double seconds, double cpuSeconds, double peakMegabytes) {
    static double cpuSeconds(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** Returns NaN on systems other than Linux, which alone reports the peak. */
    static double peakMegabytes(ProcessHandle process) throws IOException {
        Path status = Path.of("/proc", Long.toString(process.pid()), "status");
        return Files.notExists(status)
                ? Double.NaN
                : Long.parseLong(StringUtils.substringBetween(Files.readString(status), "VmHWM:", "kB")
                                .strip())
                        / 1024.0;
    }
}
