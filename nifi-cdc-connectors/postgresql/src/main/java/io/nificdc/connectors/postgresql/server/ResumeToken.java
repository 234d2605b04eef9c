package io.nificdc.connectors.postgresql.server;

import io.nificdc.api.model.Position;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Optional;

/**
 * What a PostgreSQL position keeps in its resume token. A restored server has the same name and the same LSNs as the
 * original, so only the commits in its log tell it apart. The text is part of the stored format.
 *
 * @param serverStart when the server that sent the log was started, or 0 if that is not known
 * @param publication the hash of the publication's name, since another publication sends other commits
 * @param lastCommit the LSN at which the last commit before the position begins. If {@code commitTime} is 0, there is
 *     no commit between this LSN and the position
 * @param commitTime that commit's time as the log has it, or 0
 */
public record ResumeToken(String slot, long serverStart, int publication, long lastCommit, long commitTime) {
    /** A commit message has its kind, flags, where the record begins and ends, and its time. */
    private static final int LSN_AT = 2;

    private static final int TIME_AT = LSN_AT + 2 * Long.BYTES;

    private static final String LAST_COMMIT = """
    SELECT data FROM pg_logical_slot_peek_binary_changes(?, ?::pg_lsn, NULL, 'proto_version', '1', 'publication_names', ?::text)
    WHERE get_byte(data, 0) = ascii('C') AND substr(data, 3, 8) < int8send(?::int8) ORDER BY lsn DESC LIMIT 1""";

    /** Returns the token for an LSN from which nothing has been read yet. */
    static ResumeToken startingAt(long lsn, String slot, LogStatus status, String publication) {
        return new ResumeToken(slot, status.serverStart(), publication.hashCode(), lsn, 0);
    }

    /** Parses a position's token, which in format 1 has only the slot. */
    public static ResumeToken of(Position position) {
        String[] parts = position.resumeToken().split(" ");
        return parts.length == 1
                ? new ResumeToken(parts[0], 0, 0, position.offset(), 0)
                : new ResumeToken(
                        parts[0],
                        Long.parseLong(parts[1]),
                        Integer.parseInt(parts[2]),
                        Long.parseLong(parts[3]),
                        Long.parseLong(parts[4]));
    }

    /** Returns the token for a stream that resumes from a position. */
    public static ResumeToken resuming(Position from, String slot, LogStatus status, String publication) {
        ResumeToken old = of(from);
        return old.publication == publication.hashCode()
                ? new ResumeToken(slot, status.serverStart(), old.publication, old.lastCommit, old.commitTime)
                : startingAt(from.offset(), slot, status, publication);
    }

    /** Returns the token after a pgoutput commit message, which begins at the given index of the buffer. */
    public ResumeToken after(ByteBuffer commit, int at) {
        return new ResumeToken(
                slot, serverStart, publication, commit.getLong(at + LSN_AT), commit.getLong(at + TIME_AT));
    }

    public String stored() {
        return slot + " " + serverStart + " " + publication + " " + lastCommit + " " + commitTime;
    }

    /** Returns whether the server has been restarted since, which a restore from a backup always requires. */
    boolean precedesRestart(LogStatus status) {
        return serverStart != 0 && serverStart != status.serverStart();
    }

    /**
     * Returns whether the slot has other commits before the position than those that were read. A restored slot is
     * where it was at the backup, so it decodes all that has been written since.
     */
    boolean differsFrom(Session session, Slot present, String publicationName, Position position) throws SQLException {
        if (publication != publicationName.hashCode() || present.confirmed() == position.offset()) {
            return false;
        }
        PostgresServer.extendTimeout(session);
        Optional<ResumeToken> found = session.queryFirst(
                        LAST_COMMIT,
                        row -> after(ByteBuffer.wrap(row.getBytes(1)), 0),
                        present.name(),
                        position.label(),
                        Quotes.name(publicationName),
                        position.offset())
                .filter(last -> last.lastCommit >= lastCommit);
        return !found.equals(Optional.of(this).filter(read -> commitTime != 0 && lastCommit >= present.confirmed()));
    }
}
