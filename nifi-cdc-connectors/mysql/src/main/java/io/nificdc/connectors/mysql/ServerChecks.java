package io.nificdc.connectors.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.binlog.BinlogLogin;
import io.nificdc.connectors.mysql.server.CommitVisibility;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.server.UnloggedReplication;
import java.io.IOException;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks the login, its privileges and the server's settings, and names the statement that fixes each problem. */
final class ServerChecks {
    private static final int OLDEST_MYSQL = 8_00_26;
    private static final int OLDEST_MARIADB = 10_05_02;

    private static final int PRIVILEGE_MISSING = 1227;

    private final MySqlLogin login;
    private final Session session;
    private final List<CheckResult> checks = new ArrayList<>();

    private ServerChecks(MySqlLogin login, Session session) {
        this.login = login;
        this.session = session;
    }

    /** Runs the checks on a connection of their own, because a pool would hide a refused login behind its retries. */
    static List<CheckResult> run(MySqlLogin login) {
        try (Session session = new Session(login.connect())) {
            return new ServerChecks(login, session).all();
        } catch (SQLException e) {
            return List.of(
                    CheckResult.failed("Login", login.uri() + ": " + e.getMessage() + ". " + LoginAdvice.on(e, login)));
        }
    }

    private List<CheckResult> all() throws SQLException {
        DatabaseMetaData server = session.connection().getMetaData();
        String version = server.getDatabaseProductName() + " " + server.getDatabaseProductVersion();
        String account = MySqlServer.account(session);
        checks.add(CheckResult.passed("Login", "Logged in to " + version + " as " + account + "."));
        boolean mariaDb = MySqlServer.isMariaDb(session);
        if (MySqlServer.version(session) < (mariaDb ? OLDEST_MARIADB : OLDEST_MYSQL)) {
            checks.add(CheckResult.failed(
                    "Server",
                    version + " is not supported. MySQL 8.0.26 or MariaDB 10.5.2, or a later one, is needed."));
            return checks;
        }
        Hosting hosting = Hosting.of(session);
        if (hosting == Hosting.AURORA_READER || session.queryLong("SELECT @@GLOBAL.log_bin") == 0) {
            checks.add(CheckResult.failed("Binary log", hosting.whyNoLog()));
            return checks;
        }
        boolean seesStatus = privilege("REPLICATION CLIENT", account, unused -> session.execute("SHOW BINARY LOGS"));
        if (!mariaDb) {
            privilege("REPLICATION SLAVE", account, unused -> session.execute("SHOW REPLICAS"));
        } else if (seesStatus) {
            privilege("REPLICATION SLAVE", account, this::openLog);
        }
        setting(hosting, "binlog_format", "ROW");
        setting(hosting, "binlog_row_image", "FULL");
        setting(hosting, "binlog_row_metadata", "FULL");
        if (seesStatus) {
            UnloggedReplication.find(session)
                    .ifPresent(found -> checks.add(CheckResult.failed(
                            "log_replica_updates", found.description() + " " + howToLog(found, hosting, mariaDb))));
        }
        checks.add(
                CheckResult.passed(
                        "GTIDs",
                        CommitVisibility.hasGtids(session)
                                ? "They are on."
                                : "They are off, so a failover needs an operator. We recommend gtid_mode = ON and enforce_gtid_consistency = ON."));
        return checks;
    }

    private static String howToLog(UnloggedReplication found, Hosting hosting, boolean mariaDb) {
        if (hosting != Hosting.OWN) {
            return "Point the URL at its primary";
        }
        if (!mariaDb) {
            return "Run: SET PERSIST_ONLY log_replica_updates = ON; RESTART";
        }
        return "Add log-slave-updates to its configuration, and restart it"
                + (found == UnloggedReplication.STOPPED_OR_FORMER_REPLICA
                        ? ". If it will not replicate again, it is enough to run: SET GLOBAL gtid_slave_pos = ''"
                        : "");
    }

    /**
     * Returns why a server's tables can change with nothing in its log. The result is also empty if the URL leads to
     * another server, or to none.
     */
    static Optional<String> whyUnlogged(MySqlLogin login, String server) {
        try (Session session = new Session(login.connect())) {
            if (!session.queryText("SELECT " + MySqlServer.IDENTITY).equals(server)) {
                return Optional.empty();
            }
            if (session.queryLong("SELECT @@GLOBAL.log_bin") == 0) {
                return Optional.of("the server's binary log was off");
            }
            return UnloggedReplication.find(session).map(found -> "the server did not log what it replicated");
        } catch (SQLException e) {
            return Optional.empty();
        }
    }

    /** Tests REPLICATION SLAVE by opening the log, because in MariaDB no statement needs only that privilege. */
    private void openLog(Session session) throws SQLException {
        LogStatus end = LogStatus.read(session);
        try {
            BinlogLogin.tryLog(login, session.queryText("SELECT " + MySqlServer.IDENTITY), end.file());
        } catch (IOException e) {
            throw new SQLException(
                    e.getMessage(), "", e instanceof ServerException refusal ? refusal.getErrorCode() : 0, e);
        }
    }

    /** Tests a privilege by running a statement that needs it, since a privilege may also come through a role. */
    private boolean privilege(String privilege, String account, Session.Action needingIt) throws SQLException {
        try {
            needingIt.run(session);
            checks.add(CheckResult.passed(privilege, "Granted."));
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() != PRIVILEGE_MISSING) {
                throw e;
            }
            checks.add(CheckResult.failed(
                    privilege, "The login lacks it. Run: GRANT " + privilege + " ON *.* TO " + account));
            return false;
        }
    }

    private void setting(Hosting hosting, String name, String needed) throws SQLException {
        String value = session.queryText("SELECT @@GLOBAL." + name);
        checks.add(
                value.equals(needed)
                        ? CheckResult.passed(name, "It is '" + value + "'.")
                        : CheckResult.failed(
                                name,
                                "It is '" + value + "'. "
                                        + hosting.howToSet(name, needed, MySqlServer.isMariaDb(session))));
    }
}
