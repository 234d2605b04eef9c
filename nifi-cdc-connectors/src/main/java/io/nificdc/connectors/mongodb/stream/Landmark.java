package io.nificdc.connectors.mongodb.stream;

import io.nificdc.core.model.Position;

/** The last change that was read. A log that reaches back to it and lacks it has been restored from a backup, or is another. */
record Landmark(long offset, String database) {
    static final Landmark NONE = new Landmark(0, "");

    static Landmark of(Position position) {
        String[] parts = position.landmarks().split(" ", 2);
        return parts.length < 2 ? NONE : new Landmark(Long.parseLong(parts[0]), parts[1]);
    }

    /** Part of the stored format. */
    String stored() {
        return equals(NONE) ? "" : offset + " " + database;
    }
}
