package io.nificdc.connectors.postgresql;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;

/**
 * Who runs a server, which decides the advice on how to change its settings. What is said of the managed services
 * comes from their documentation alone.
 */
enum Hosting {
    OWN("", "Run: ALTER SYSTEM SET wal_level = logical; and restart the server."),
    RDS(
            "rds.logical_replication",
            "Set rds.logical_replication to 1 in a custom DB parameter group, or on Aurora the DB cluster parameter group, and reboot the writer."),
    CLOUD_SQL(
            "cloudsql.logical_decoding",
            "Set the database flag cloudsql.logical_decoding to on, which restarts the instance."),
    ALLOYDB(
            "alloydb.logical_decoding",
            "Set the database flag alloydb.logical_decoding to on, which restarts the instance.");

    private final String ownSetting;
    private final String howToDecode;

    Hosting(String ownSetting, String howToDecode) {
        this.ownSetting = ownSetting;
        this.howToDecode = howToDecode;
    }

    static Hosting of(Session session) throws SQLException {
        for (Hosting managed : List.of(RDS, ALLOYDB, CLOUD_SQL)) {
            if (session.queryText("SELECT current_setting(?, true) IS NOT NULL", managed.ownSetting)
                    .equals("t")) {
                return managed;
            }
        }
        return OWN;
    }

    String howToDecode() {
        return howToDecode;
    }

    String howToGrantReplication(String role) {
        return this == RDS
                ? "Run: GRANT rds_replication TO " + role + ";"
                : "Run: ALTER ROLE " + role + " REPLICATION;";
    }

    String howToReachPrimary() {
        return "Point the URL at the primary."
                + (this == RDS
                        ? " On Aurora that is the cluster endpoint, whose name has .cluster- and not .cluster-ro-"
                        : "");
    }
}
