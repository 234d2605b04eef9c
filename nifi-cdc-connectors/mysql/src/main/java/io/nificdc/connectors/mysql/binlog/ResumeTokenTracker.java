package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.Position;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.GtidSet;
import io.nificdc.connectors.mysql.server.LogFiles;
import io.nificdc.connectors.mysql.server.MySqlServer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link ResumeToken} up to date as a stream is read, and recognises transactions that were already read on
 * another server.
 */
final class ResumeTokenTracker {
    private final MySqlServer server;
    private final String sibling;
    private final long overlapEnd;
    private final GtidEvents events = new GtidEvents();
    private long fileCreatedAt;
    private long keysUsedUpTo;
    private @Nullable GtidSet committed;
    private GtidSet.@Nullable Gtid open;
    private boolean repeat;

    /** Whether no transaction of the current file has been read yet. */
    private boolean atFileStart;

    ResumeTokenTracker(MySqlServer server, Position from) {
        ResumeToken known = ResumeToken.of(from);
        this.server = server;
        this.sibling = from.label();
        this.overlapEnd = known.overlapEnd();
        this.fileCreatedAt = known.fileCreatedAt();
        this.keysUsedUpTo = known.keysUsedUpTo();
        this.committed = known.transactions().orElse(null);
    }

    /**
     * Takes a format description event. The server also sends one to a reader that starts in the middle of a file, but
     * then without a position.
     */
    void beginFile(BinlogEvent formatDescription) {
        fileCreatedAt = formatDescription.seconds();
        atFileStart = formatDescription.nextPosition() != 0;
    }

    void beginGroup(BinlogEvent event, long offset) {
        keysUsedUpTo = offset > keysUsedUpTo ? 0 : keysUsedUpTo;
        open = events.of(event);
        if (open == null) {
            committed = null;
        } else if (committed == null && atFileStart) {
            committed = server.call(session -> new LogFiles(session).before(BinlogOffsets.file(offset, sibling)));
        }
        atFileStart = false;
        repeat = false;
        if (offset <= overlapEnd && open != null && committed != null) {
            repeat = committed.contains(open);
            if (committed.leavesGap(open)) {
                throw new IllegalArgumentException(
                        "it lacks the transactions before " + open.origin() + "-" + open.number());
            }
        }
    }

    /** Returns whether the open transaction has been read before. */
    boolean isRepeat() {
        return repeat;
    }

    /**
     * Records that cascades were derived from the foreign keys that the server had at this offset, which may lie ahead
     * of the stream.
     */
    void useKeysOf(long offset) {
        keysUsedUpTo = Math.max(keysUsedUpTo, offset);
    }

    long keysUsedUpTo() {
        return keysUsedUpTo;
    }

    void commit() {
        if (open != null && committed != null) {
            committed.add(open);
        }
        open = null;
        repeat = false;
    }

    ResumeToken resumeToken() {
        return new ResumeToken(
                fileCreatedAt, overlapEnd, committed == null ? null : committed.toString(), keysUsedUpTo);
    }
}
