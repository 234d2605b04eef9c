package io.nificdc.connectors.mongodb.stream;

/**
 * The last change that the copy may hold. A log that reaches back to it and lacks it has been restored from a backup, or
 * is another.
 */
record LastChange(long offset, String database) {
    static final LastChange NONE = new LastChange(0, "");
}
