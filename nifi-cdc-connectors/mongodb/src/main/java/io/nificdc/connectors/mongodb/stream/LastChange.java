package io.nificdc.connectors.mongodb.stream;

/**
 * The last change that the destination may hold. An oplog that reaches back to this change but lacks it has been
 * restored from a backup, or belongs to another deployment.
 */
record LastChange(long offset, String database) {
    static final LastChange NONE = new LastChange(0, "");
}
