package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.model.Position;
import io.nificdc.connectors.mysql.server.GtidSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a MySQL position keeps in its resume token. The token tells the position from one with the same file and offset
 * after a reset or a restore, and finds it on another server. The text is part of the stored format.
 *
 * @param fileCreatedAt when the position's file was created, in epoch seconds, or 0 if that is not known
 * @param overlapEnd after a failover, the offset up to which the log may hold transactions that were read on the old
 *     server
 * @param gtids all transactions up to the position, or null if some have no GTID
 * @param keysUsedUpTo the later offset whose foreign keys were used for the cascades of rows before the position, or 0
 */
record ResumeToken(
        long fileCreatedAt, long overlapEnd, @Nullable String gtids, long keysUsedUpTo) {
    private static final String UNKNOWN = "?";

    ResumeToken(long fileCreatedAt, long overlapEnd, @Nullable String gtids) {
        this(fileCreatedAt, overlapEnd, gtids, 0);
    }

    static ResumeToken of(Position position) {
        String[] parts = position.resumeToken().split(" ", -1);
        return parts.length < 3
                ? new ResumeToken(0, 0, null)
                : new ResumeToken(
                        Long.parseLong(parts[0]),
                        Long.parseLong(parts[1]),
                        parts[2].equals(UNKNOWN) ? null : parts[2],
                        parts.length > 3 ? Long.parseLong(parts[3]) : 0);
    }

    Optional<GtidSet> transactions() {
        return Optional.ofNullable(gtids).map(GtidSet::parse);
    }

    String text() {
        return fileCreatedAt + " " + overlapEnd + " " + requireNonNullElse(gtids, UNKNOWN)
                + (keysUsedUpTo == 0 ? "" : " " + keysUsedUpTo);
    }
}
