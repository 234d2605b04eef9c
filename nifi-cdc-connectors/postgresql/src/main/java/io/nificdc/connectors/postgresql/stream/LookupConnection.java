package io.nificdc.connectors.postgresql.stream;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.TransactionSnapshot;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The connection on which tables are queried for values that neither the log nor the destination has. It stays in one
 * transaction for as long as that transaction sees the changes being decoded, so that the log can catch up with its
 * answers. It holds no lock between queries.
 */
final class LookupConnection implements AutoCloseable {
    private static final long MAX_IDLE_NANOS = Duration.ofSeconds(10).toNanos();
    private static final long MAX_KEPT_CHARACTERS = 16L * 1024 * 1024;

    /**
     * An open transaction holds back VACUUM, so the server is told to end this one if the reader is no longer
     * scheduled.
     */
    private static final String BEGIN = """
    BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ; SET LOCAL statement_timeout = '10s'; SET LOCAL lock_timeout = '2s';
    SET LOCAL idle_in_transaction_session_timeout = '2min'; SAVEPOINT unlocked""";

    private static final String TIMED_OUT = "57014";

    /** A lookup was skipped or timed out, because the other tables would have had to wait for it. */
    static final class Skipped extends Exception {
        private static final long serialVersionUID = 1;

        final transient SuspectedDrift drift;

        private Skipped(SuspectedDrift drift) {
            super(drift.reason(), null, false, false);
            this.drift = drift;
        }
    }

    private final PostgresServer server;
    private final CommitLookahead lookahead;

    /** The answers from the open transaction, cached for changes that are yet to be decoded. */
    private final Map<RowLookup, Map<List<@Nullable String>, RowLookup.Answer>> kept = new HashMap<>();

    private final Map<TableId, LookupBackoff> backoffs = new HashMap<>();

    private long keptCharacters;
    private @Nullable Session session;

    /** The snapshot of the open transaction, or null if none is open. */
    private @Nullable TransactionSnapshot visibility;

    private long usedAt;

    LookupConnection(PostgresServer server, CommitLookahead lookahead) {
        this.server = server;
        this.lookahead = lookahead;
    }

    /** Makes sure that the following queries see a transaction's changes. */
    void ensureVisible(int transaction) {
        usedAt = System.nanoTime();
        if (visibility != null && visibility.sees(transaction)) {
            return;
        }
        if (!begin().sees(transaction)) {
            TransactionSnapshot.await(server, transaction);
            if (!begin().sees(transaction)) {
                throw new UnavailableException("The URL leads to another server now");
            }
        }
    }

    private TransactionSnapshot begin() {
        end();
        try {
            session = session == null ? new Session(server.login().connect()) : session;
            session.execute(BEGIN);
            visibility = TransactionSnapshot.parse(session.queryText("SELECT txid_current_snapshot()"));
            return visibility;
        } catch (SQLException e) {
            throw server.unavailable(e);
        }
    }

    void requireUnpaused(TableId table) throws Skipped {
        SuspectedDrift drift = backoff(table).reason().orElse(null);
        if (drift != null) {
            throw new Skipped(drift);
        }
    }

    private LookupBackoff backoff(TableId table) {
        return backoffs.computeIfAbsent(table, unused -> new LookupBackoff(System::nanoTime));
    }

    /**
     * Runs a lookup. An error in the query itself is thrown as it is, and a transient error as an
     * {@link UnavailableException}.
     *
     * @param byKey whether the query reads only the requested rows, so that its duration depends only on their values
     */
    <T> T query(TableId table, boolean byKey, Session.Work<T> work) throws SQLException, Skipped {
        requireUnpaused(table);
        LookupBackoff backoff = backoff(table);
        Session open = requireNonNull(session);
        long began = System.nanoTime();
        try {
            if (backoff.wasLocked()) {
                open.execute("SET LOCAL lock_timeout = '10ms'");
            }
            T answer = work.run(open);
            backoff.noteLocked(false);
            backoff.noteDuration(byKey ? 0 : System.nanoTime() - began);
            return answer;
        } catch (SQLException e) {
            if (PostgresServer.LOCK_TIMEOUT.equals(e.getSQLState())) {
                backoff.noteLocked(true);
                throw new Skipped(LookupBackoff.LOCKED);
            }
            if (TIMED_OUT.equals(e.getSQLState())) {
                backoff.noteDuration(System.nanoTime() - began);
                throw new Skipped(LookupBackoff.SLOW);
            }
            if (PostgresServer.isTransient(e)) {
                throw server.unavailable(e);
            }
            throw e;
        } finally {
            if (!open.connection().isClosed()) {
                execute("ROLLBACK TO unlocked");
            }
        }
    }

    RowLookup.@Nullable Answer kept(RowLookup lookup, List<@Nullable String> row) {
        return kept.getOrDefault(lookup, Map.of()).get(row);
    }

    void keep(RowLookup lookup, Map<List<@Nullable String>, RowLookup.Answer> answers, long characters) {
        if (keptCharacters + characters > MAX_KEPT_CHARACTERS) {
            forget();
        }
        kept.computeIfAbsent(lookup, unused -> new HashMap<>()).putAll(answers);
        keptCharacters += characters;
    }

    /** Records that the last answer may be newer than the change that it was for. */
    void noteAhead(TableId table) {
        lookahead.note(table, requireNonNull(visibility), () -> server.call(Lsn::end));
    }

    /** Ends the transaction, unless the log is still catching up with it. */
    void endIfIdle() {
        if (lookahead.limit().isEmpty() || System.nanoTime() - usedAt > MAX_IDLE_NANOS) {
            end();
        }
    }

    private void end() {
        if (visibility != null) {
            visibility = null;
            forget();
            execute("ROLLBACK");
        }
    }

    private void forget() {
        kept.clear();
        keptCharacters = 0;
    }

    private void execute(String sql) {
        try {
            requireNonNull(session).execute(sql);
        } catch (SQLException e) {
            throw server.unavailable(e);
        }
    }

    @Override
    public void close() {
        try {
            if (session != null) {
                session.close();
            }
        } catch (SQLException e) {
            throw server.unavailable(e);
        }
    }
}
