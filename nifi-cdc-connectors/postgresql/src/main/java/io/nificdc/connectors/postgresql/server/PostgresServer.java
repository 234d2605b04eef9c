package io.nificdc.connectors.postgresql.server;

import com.zaxxer.hikari.HikariDataSource;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.ConnectionPools;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/** Pooled SQL connections to one database. */
public final class PostgresServer implements AutoCloseable {
    public static final String LOCK_TIMEOUT = "55P03";

    /**
     * The SQLSTATEs of transient errors: none at all, connection errors, transaction conflicts, lack of resources,
     * lock timeouts, operator intervention and system errors.
     */
    private static final Pattern TRANSIENT = Pattern.compile("|08...|40...|53...|55P03|57...|58...");

    private static final int LONG_READ_MILLIS = 600_000;

    private final PostgresLogin login;
    private final HikariDataSource pool;
    private final DurableReads durableReads = new DurableReads();
    private volatile @Nullable ServerInstance instance;

    /** Creates the pool, which connects only when it is first used. */
    public PostgresServer(PostgresLogin login) {
        this.login = login;
        this.pool = ConnectionPools.lazy(new PGSimpleDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return login.connect();
            }
        });
    }

    public PostgresLogin login() {
        return login;
    }

    /**
     * Runs short queries on a pooled connection. A server that is silent for the URL's socketTimeout counts as
     * unavailable.
     */
    public <T> T call(Session.Work<T> work) {
        try (Session session = new Session(pool.getConnection())) {
            return work.run(session);
        } catch (SQLException e) {
            // Whatever ended this connection has probably ended the idle ones too, or left them on a former primary.
            dropConnections();
            throw unavailable(e);
        }
    }

    public void dropConnections() {
        ConnectionPools.dropIdleConnections(pool);
    }

    /** Runs work on a new connection that accepts replication commands. */
    public <T> T callForReplication(Session.Work<T> work) {
        try (Session session = new Session(login.connectForReplication())) {
            return work.run(session);
        } catch (SQLException e) {
            throw unavailable(e);
        }
    }

    /** Returns the log status of the session's server, which must be a primary. */
    public LogStatus status(Session session) throws SQLException {
        ServerInstance known = instance;
        Optional<LogStatus> status = known == null ? Optional.empty() : known.status(session);
        if (status.isPresent()) {
            return status.get();
        }
        ServerInstance present = callForReplication(ServerInstance::identify);
        instance = present;
        return present.status(session).orElseThrow(() -> new SQLException("The URL leads to another server now"));
    }

    /** Reads a table in a transaction that sees only commits that are flushed. */
    public void readDurably(Session session, String table, Session.Action work) throws SQLException {
        session.transact(open -> {
            open.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            // Lock first, because a table that is rewritten after the transaction's first query would seem empty.
            open.execute("LOCK TABLE " + table + " IN ACCESS SHARE MODE");
            durableReads.await(this, open);
            work.run(open);
        });
    }

    public UnavailableException unavailable(SQLException failure) {
        Throwable cause = failure.getCause() instanceof SQLException refusal ? refusal : failure;
        return new UnavailableException(login.uri() + ": " + cause.getMessage(), failure);
    }

    /**
     * Raises a session's network timeout, for work that may take long before its first row. The pool restores the
     * short timeout.
     */
    public static void extendTimeout(Session session) throws SQLException {
        int usual = session.connection().getNetworkTimeout();
        session.connection().setNetworkTimeout(Runnable::run, usual == 0 ? 0 : Math.max(usual, LONG_READ_MILLIS));
    }

    /**
     * Returns whether an error is caused by the connection or the server's load, and not by the table that was being
     * read.
     */
    public static boolean isTransient(SQLException failure) {
        return TRANSIENT.matcher(Objects.toString(failure.getSQLState(), "")).matches();
    }

    public static PGConnection driver(Session session) throws SQLException {
        return session.connection().unwrap(PGConnection.class);
    }

    /** Rethrows a transient error, for a catch block that attributes all other errors to the table. */
    public static void rethrowIfTransient(SQLException failure) throws SQLException {
        if (isTransient(failure)) {
            throw failure;
        }
    }

    public static String quote(TableId table) {
        return Quotes.name(table.schema()) + "." + Quotes.name(table.name());
    }

    @Override
    public void close() {
        pool.close();
    }

    public static int version(Session session) throws SQLException {
        return session.connection().getMetaData().getDatabaseMajorVersion();
    }
}
