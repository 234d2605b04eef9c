package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.connectors.mysql.server.GtidSet;
import io.nificdc.core.model.Position;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What tells a place in the log from its namesake after a reset or a restore, and finds it on another server. Part of the stored format.
 *
 * @param fileBorn when its file was begun, in epoch seconds, or 0 if that is not known
 * @param overlapEnd after a failover, the offset up to which the log may hold transactions that have been read elsewhere
 * @param gtids all transactions up to the place, or null if some have no GTID
 */
record Landmarks(long fileBorn, long overlapEnd, @Nullable String gtids) {
    private static final String UNKNOWN = "?";

    static Landmarks of(Position position) {
        String[] parts = position.landmarks().split(" ", -1);
        return parts.length < 3
                ? new Landmarks(0, 0, null)
                : new Landmarks(
                        Long.parseLong(parts[0]), Long.parseLong(parts[1]), parts[2].equals(UNKNOWN) ? null : parts[2]);
    }

    Optional<GtidSet> transactions() {
        return Optional.ofNullable(gtids).map(GtidSet::parse);
    }

    String text() {
        return fileBorn + " " + overlapEnd + " " + requireNonNullElse(gtids, UNKNOWN);
    }
}
