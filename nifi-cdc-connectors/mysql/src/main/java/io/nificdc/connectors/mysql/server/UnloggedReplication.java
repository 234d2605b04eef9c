package io.nificdc.connectors.mysql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The ways in which a server takes in other servers' changes without writing them to its own log. */
public enum UnloggedReplication {
    GALERA("This Galera node does not log what the other nodes write."),
    REPLICA("This replica does not log what it applies."),

    /** With the connector's privileges, MariaDB shows nothing that tells a stopped replica from a former one. */
    STOPPED_OR_FORMER_REPLICA("This server has been a replica, and does not log what it applies.");

    private final String description;

    UnloggedReplication(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    /**
     * Returns how the server applies changes without logging them, if it does. This needs the privilege REPLICATION
     * CLIENT.
     */
    public static Optional<UnloggedReplication> find(Session session) throws SQLException {
        boolean mariaDb = MySqlServer.isMariaDb(session);
        if (session.queryLong("SELECT @@GLOBAL." + (mariaDb ? "log_slave_updates" : "log_replica_updates")) == 1) {
            return Optional.empty();
        }
        Map<String, String> facts =
                new HashMap<>(MySqlServer.show(session, "VARIABLES", "wsrep_on", "wsrep_provider", "gtid_slave_pos"));
        if (mariaDb) {
            // MariaDB's SHOW REPLICA STATUS would need a further privilege.
            facts.putAll(MySqlServer.show(session, "STATUS", "Slave_running", "Slaves_running"));
        } else if (!session.query("SHOW REPLICA STATUS", row -> true).isEmpty()) {
            return Optional.of(REPLICA);
        }
        return of(facts);
    }

    /** Checks Slaves_running too, because Slave_running covers only the unnamed replication connection. */
    static Optional<UnloggedReplication> of(Map<String, String> facts) {
        if ("ON".equals(facts.get("wsrep_on")) && !"none".equalsIgnoreCase(facts.get("wsrep_provider"))) {
            return Optional.of(GALERA);
        }
        if ("ON".equals(facts.get("Slave_running"))
                || !facts.getOrDefault("Slaves_running", "0").equals("0")) {
            return Optional.of(REPLICA);
        }
        return facts.getOrDefault("gtid_slave_pos", "").isEmpty()
                ? Optional.empty()
                : Optional.of(STOPPED_OR_FORMER_REPLICA);
    }
}
