package io.nificdc.lab.bench;

/** The units that several benchmarks share. */
final class Units {
    static final String RATE = "rows/s";
    static final String SECONDS = "s";
    static final String CPU = "CPU s";
    static final String PEAK = "MB peak";

    private Units() {}
}
