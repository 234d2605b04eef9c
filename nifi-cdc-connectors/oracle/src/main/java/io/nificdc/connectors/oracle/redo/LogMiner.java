package io.nificdc.connectors.oracle.redo;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.DamagedLogException;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.oracle.server.DatabaseStatus;
import io.nificdc.connectors.oracle.server.LogChain;
import io.nificdc.connectors.oracle.server.LogFile;
import io.nificdc.connectors.oracle.server.OracleServer;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the redo log after an SCN, window after window, on a connection of its own. */
final class LogMiner implements AutoCloseable {
    /** LogMiner may fail when asked to end, though it has given all its rows. */
    private static final int NO_SESSION = 1307;

    private final OracleServer server;
    private final String serverId;
    private final DatabaseStatus atStart;
    private final Session root;
    private @Nullable MiningWindow window;
    private ZoneOffset serverZone = ZoneOffset.UTC;

    /** The next window begins after this. In the current log it stays at the last row, so that a row which comes late is seen. */
    private MiningWindow.Cursor cursor;

    private long settledUpTo;
    private long completeUpTo;
    private boolean isAtEnd;

    LogMiner(OracleServer server, String serverId, long after) {
        this.server = server;
        this.serverId = serverId;
        this.atStart = server.call(DatabaseStatus::read);
        this.cursor = new MiningWindow.Cursor(after, "");
        this.settledUpTo = after;
        this.completeUpTo = after;
        try {
            this.root = new Session(server.connect(true));
        } catch (SQLException e) {
            throw server.unavailable(e);
        }
    }

    boolean isInWindow() {
        return window != null;
    }

    /** Returns the SCN up to which the windows so far have reached. */
    long completeUpTo() {
        return completeUpTo;
    }

    /** Returns the SCN up to which no redo can come late. A log switch writes all that sessions have kept to themselves. */
    long settledUpTo() {
        return settledUpTo;
    }

    DatabaseStatus atStart() {
        return atStart;
    }

    /** Returns whether the last window has reached the end of the flushed redo. */
    boolean isAtEnd() {
        return isAtEnd && window == null;
    }

    /** Begins the next window, unless there is no new redo. */
    void openWindow(Set<TableId> tables, Set<Long> objectIds) {
        DatabaseStatus database = server.call(DatabaseStatus::read);
        if (!database.serverId().equals(serverId) || database.logsLessThan(atStart)) {
            throw new UnavailableException(server.uri() + " has another incarnation now, or logs less than before");
        }
        LogFile file = null;
        try {
            // The flushed SCN is read first, so that the file which is current afterwards has all redo up to it.
            long flushed = LogChain.flushedScn(root);
            file = LogChain.after(cursor.scn(), root)
                    .following(cursor.scn())
                    .orElseThrow(() -> new DamagedLogException(LogChain.describeGap(cursor.scn() + 1)));
            isAtEnd = file.isCurrent();
            settle(file.firstScn() - 1);
            if (!file.isCurrent() || flushed > completeUpTo) {
                serverZone = ZoneOffset.of(root.queryText("SELECT TO_CHAR(SYSTIMESTAMP, 'TZH:TZM') FROM DUAL")
                        .strip());
                window = new MiningWindow(
                        root,
                        file,
                        cursor,
                        file.isCurrent() ? flushed : file.nextScn() - 1,
                        new MiningWindow.Filter(database.container(), tables, objectIds));
            }
        } catch (SQLException e) {
            throw failure(e, file);
        }
    }

    /** Returns the window's next row, or null once the window has ended. */
    @Nullable
    RedoRow next() {
        MiningWindow open = requireNonNull(window);
        try {
            RedoRow row = open.next();
            if (row == null) {
                finish(open);
            } else if (row.operation() == RedoRow.MISSING_SCN) {
                throw new DamagedLogException(
                        "LogMiner reports that redo is missing at SCN " + row.scn() + ", in " + open.file.name());
            } else {
                cursor = cursor.past(row.scn(), row.address());
            }
            return row;
        } catch (SQLException e) {
            throw failure(e, open.file);
        }
    }

    private void finish(MiningWindow ended) throws SQLException {
        try {
            ended.close();
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_SESSION) {
                throw e;
            }
        }
        if (ended.file.isOnline()
                && root.queryLong("SELECT COUNT(*) FROM V$LOG WHERE SEQUENCE# = ?", ended.file.sequence()) == 0) {
            throw new UnavailableException("The online log " + ended.file.name()
                    + " was overwritten while it was read. Its archive is read instead");
        }
        window = null;
        completeUpTo = Math.max(completeUpTo, ended.end);
        if (!ended.file.isCurrent()) {
            settle(ended.end);
        }
    }

    private void settle(long scn) {
        cursor = cursor.past(scn, "");
        settledUpTo = Math.max(settledUpTo, scn);
        completeUpTo = Math.max(completeUpTo, scn);
    }

    /** Converts a row's time, which is in whole seconds on the server's clock. */
    Instant timeOf(RedoRow row) {
        return LocalDateTime.parse(row.time().replace(' ', 'T')).toInstant(serverZone);
    }

    /** An online log may only have been overwritten, so just an archived one counts as damaged. */
    private RuntimeException failure(SQLException cause, @Nullable LogFile file) {
        return file != null && !file.isOnline() && LogFile.UNREADABLE.contains(cause.getErrorCode())
                ? new DamagedLogException(
                        "The archived log " + file.name() + ", of sequence " + file.sequence() + ", cannot be read: "
                                + OracleServer.explain(cause),
                        cause)
                : server.unavailable(cause);
    }

    @Override
    public void close() {
        try {
            root.close();
        } catch (SQLException e) {
            ErrorLog.log(LogMiner.class, "The mining connection cannot be closed", e);
        }
    }
}
