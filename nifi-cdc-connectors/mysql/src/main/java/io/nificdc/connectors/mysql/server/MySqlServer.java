package io.nificdc.connectors.mysql.server;

import static java.util.stream.Collectors.toMap;

import com.zaxxer.hikari.HikariDataSource;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.ConnectionPools;
import io.nificdc.connectors.jdbc.Session;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.mariadb.jdbc.client.ServerVersion;

/** Pooled SQL connections to the server, in sessions that none of its global settings can colour. */
public final class MySqlServer implements AutoCloseable {
    /** Names the server's log. MySQL runs the first comment, and MariaDB the second. */
    public static final String IDENTITY = "CONCAT('' /*!80000 , @@server_uuid */ /*M! , 'mariadb-', @@server_id */)";

    /** The server must give up on a lock before the client gives up on it, or each try would leave a thread waiting there. */
    private static final String SESSION_SETTINGS =
            "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', sql_big_selects = 1, sql_select_limit = 18446744073709551615, net_write_timeout = 600, sql_quote_show_create = 1, lock_wait_timeout = 5"
                    + " /*!80000 , max_execution_time = 0, cte_max_recursion_depth = 1000, information_schema_stats_expiry = 0 */"
                    + " /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */"
                    + " /*M! , max_statement_time = 0, max_recursive_iterations = 1000 */";

    /** Out of disk, memory or threads; over a user's quota; timed out on a lock or otherwise; interrupted; offline. */
    private static final Set<Integer> TRANSIENT =
            Set.of(3, 5, 1021, 1037, 1041, 1114, 1135, 1226, 1205, 3024, 4031, 1028, 1317, 1927, 3169, 3032);

    private static final int LONG_READ_MILLIS = 600_000;

    private final MySqlLogin login;
    private final HikariDataSource pool;
    private final AtomicReference<String> lastIdentity = new AtomicReference<>("");

    /** Connects only when first used. */
    public MySqlServer(MySqlLogin login) {
        this.login = login;
        this.pool = ConnectionPools.lazy(new org.mariadb.jdbc.MariaDbDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return login.connect();
            }
        });
        pool.setConnectionInitSql(SESSION_SETTINGS);
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    }

    public MySqlLogin login() {
        return login;
    }

    /** For small queries: a server that is silent for the URL's socketTimeout counts as gone. */
    public <T> T call(Session.Work<T> work) {
        try (Session session = new Session(pool.getConnection())) {
            return work.run(session);
        } catch (SQLException e) {
            // What ended this connection has likely ended the idle ones, and each would take seconds to find out.
            if (isTransient(e)) {
                ConnectionPools.dropIdleConnections(pool);
            }
            Throwable cause = e.getCause() instanceof SQLException refusal ? refusal : e;
            String advice = e.getCause() instanceof SocketTimeoutException
                    ? ". If the server is merely slow, raise socketTimeout in the URL"
                    : "";
            throw new UnavailableException(login.uri() + ": " + explain(cause) + advice, e);
        }
    }

    /** The driver's message without its connection's id, which would make each try look like new trouble. */
    public static String explain(Throwable failure) {
        return String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", "");
    }

    /**
     * The server that a new connection leads to, or empty if there is none to be had. After a switchover, the open ones
     * may stay on the old server, so the pool lets go of them.
     */
    public Optional<String> followHostName() {
        try (Session session = new Session(login.connect())) {
            String identity = session.queryText("SELECT " + IDENTITY);
            if (!identity.equals(lastIdentity.getAndSet(identity))) {
                ConnectionPools.dropIdleConnections(pool);
            }
            return Optional.of(identity);
        } catch (SQLException e) {
            return Optional.empty();
        }
    }

    /** For reading a table, which may take long before its first row. The pool puts the short timeout back. */
    public <T> T callPatiently(Session.Work<T> work) {
        return call(session -> {
            int usual = login.configuration().socketTimeout();
            session.connection().setNetworkTimeout(Runnable::run, usual == 0 ? 0 : Math.max(usual, LONG_READ_MILLIS));
            return work.run(session);
        });
    }

    /** Whether trouble lies with the connection or the moment, and not with the table that was being read. */
    public static boolean isTransient(SQLException failure) {
        String state = Objects.toString(failure.getSQLState(), "");
        return failure.getErrorCode() <= 0
                || state.startsWith("08")
                || state.startsWith("40")
                || TRANSIENT.contains(failure.getErrorCode());
    }

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** For a catch that blames the table for anything else. */
    public static void rethrowIfTransient(SQLException failure) throws SQLException {
        if (isTransient(failure)) {
            throw failure;
        }
    }

    public static String quote(TableId table) {
        return quote(table.schema()) + "." + quote(table.name());
    }

    public static boolean isMariaDb(Session session) throws SQLException {
        return serverVersion(session).isMariaDBServer();
    }

    private static ServerVersion serverVersion(Session session) throws SQLException {
        return session.connection()
                .unwrap(org.mariadb.jdbc.Connection.class)
                .getContext()
                .getVersion();
    }

    /** Those of some global VARIABLES or STATUS values that the server has. */
    public static Map<String, String> show(Session session, String kind, String... names) throws SQLException {
        return session
                .query(
                        "SHOW GLOBAL " + kind + " WHERE Variable_name IN ('" + String.join("', '", names) + "')",
                        row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** 8.4.2 is 80402. */
    public static int version(Session session) throws SQLException {
        ServerVersion version = serverVersion(session);
        return version.getMajorVersion() * 10_000 + version.getMinorVersion() * 100 + version.getPatchVersion();
    }

    /** The logged-in account, as GRANT wants it. */
    public static String account(Session session) throws SQLException {
        String user = session.queryText("SELECT CURRENT_USER()");
        int at = user.lastIndexOf('@');
        return quote(user.substring(0, at)) + "@" + quote(user.substring(at + 1));
    }

    @Override
    public void close() {
        pool.close();
    }
}
