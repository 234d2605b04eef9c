package io.nificdc.standin;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.time.Instant;

/** The transaction of one session, which all the session's running statements share. This class is thread-safe. */
final class SessionTransaction implements TableLocks.Holder, AutoCloseable {
    private final Database database;
    private final Session engine;
    private boolean autocommit = true;
    private boolean isOpen;

    /** DuckDB's transaction begins only at the first write, so that it sees what was committed until then. */
    private boolean hasWritten;

    private int running;
    private boolean runsAlone;
    private Instant lastActive = Instant.now();

    SessionTransaction(Database database) throws SQLException {
        this.database = database;
        this.engine = database.connect();
    }

    /**
     * Counts a statement as running. The driver's manual forbids a statement that begins or ends a transaction beside
     * any other, so that is refused.
     */
    synchronized void enter(boolean controlsTransaction, boolean isDdl) {
        boolean alone = controlsTransaction || (isDdl && isOpen);
        if (runsAlone || (alone && running > 0)) {
            throw SnowflakeError.invalid("a transaction may not begin or end beside a running statement");
        }
        runsAlone = alone;
        running++;
    }

    synchronized void leave() {
        running--;
        runsAlone = false;
        lastActive = Instant.now();
    }

    synchronized void begin() {
        isOpen = true;
    }

    /** Commits, as any change of this setting does. */
    synchronized void setAutocommit(boolean on) throws SQLException {
        end("COMMIT");
        autocommit = on;
    }

    /** Returns whether a write that starts now is part of the transaction. Without AUTOCOMMIT, it opens one. */
    synchronized boolean takesWrite() {
        isOpen |= !autocommit;
        return isOpen && (running == 1 || database.settings.concurrentWrites != Settings.ConcurrentWrites.COMMIT_ALONE);
    }

    synchronized <T> T read(Session.Work<T> work) throws SQLException {
        return work.run(engine);
    }

    synchronized <T> T write(Session.Work<T> work) throws SQLException {
        if (!hasWritten) {
            engine.execute("BEGIN");
            hasWritten = true;
        }
        return work.run(engine);
    }

    synchronized void end(String outcome) throws SQLException {
        isOpen = false;
        try {
            if (hasWritten) {
                hasWritten = false;
                engine.execute(outcome);
            }
        } finally {
            database.locks.releaseAll(this);
        }
    }

    /** The client is not told. With AUTOCOMMIT on, its later statements commit one by one. */
    @Override
    public synchronized void rollBackIfIdle() throws SQLException {
        if (running == 0 && Instant.now().isAfter(lastActive.plus(database.settings.idleBeforeRollback))) {
            end("ROLLBACK");
        }
    }

    @Override
    public synchronized void close() throws SQLException {
        try (engine) {
            end("ROLLBACK");
        }
    }
}
