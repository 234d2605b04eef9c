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

/** Opens a consistent read of a table between two offsets of the log that have no change of that table between them. */
final class ConsistentReadPoint implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Session session;
    private final LogProbe probe;

    /** The probe must begin no later than now. */
    ConsistentReadPoint(Session session, LogProbe probe) {
        this.session = session;
        this.probe = probe;
    }

    /** The offset at which the session now sees the table. Empty if the table was never quiet. */
    OptionalLong open() throws SQLException {
        long began = System.nanoTime();
        do {
            session.execute("ROLLBACK");
            session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            OptionalLong offset = tryToOpen();
            if (offset.isPresent()) {
                return offset;
            }
        } while (System.nanoTime() - began < PATIENCE.toNanos());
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

    /** For a table without transactions, which the session sees as it is at each moment. */
    boolean hasLastedSince(long offset) throws SQLException {
        return probe.isQuiet(offset, LogStatus.read(session).offset());
    }

    @Override
    public void close() throws SQLException {
        session.execute("ROLLBACK");
    }
}
