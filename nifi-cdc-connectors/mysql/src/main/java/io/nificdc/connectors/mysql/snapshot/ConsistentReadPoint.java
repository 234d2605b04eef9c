package io.nificdc.connectors.mysql.snapshot;

import io.nificdc.api.source.LogProbe;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.CommitVisibility;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MariaDbXa;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * Opens a consistent read of a table at a known offset. The read starts between two offsets of the log that have no
 * change to the table between them.
 */
final class ConsistentReadPoint implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final Session session;
    private final LogProbe probe;

    /** The probe must have started reading the log already. */
    ConsistentReadPoint(Session session, LogProbe probe) {
        this.session = session;
        this.probe = probe;
    }

    /**
     * Returns the offset at which the session now sees the table, or empty if the table was written to during every
     * attempt.
     */
    OptionalLong open() throws SQLException {
        long began = System.nanoTime();
        do {
            session.execute("ROLLBACK");
            session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            OptionalLong offset = tryToOpen();
            if (offset.isPresent()) {
                return offset;
            }
        } while (System.nanoTime() - began < TIMEOUT.toNanos());
        return OptionalLong.empty();
    }

    private OptionalLong tryToOpen() throws SQLException {
        long before = LogStatus.read(session).offset();
        CommitVisibility.await(session);
        MariaDbXa xa = MySqlServer.isMariaDb(session) ? new MariaDbXa(session) : null;
        session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        if (xa != null && !xa.mayHaveCommittedSince(session)) {
            return OptionalLong.of(LogStatus.visibleInMariaDb(session));
        }
        long after = LogStatus.read(session).offset();
        return probe.isQuiet(before, after) ? OptionalLong.of(after) : OptionalLong.empty();
    }

    /**
     * Returns whether the table has not changed since an offset. A session has no consistent read of a
     * non-transactional table, so its scan is valid only then.
     */
    boolean isUnchangedSince(long offset) throws SQLException {
        return probe.isQuiet(offset, LogStatus.read(session).offset());
    }

    @Override
    public void close() throws SQLException {
        session.execute("ROLLBACK");
    }
}
