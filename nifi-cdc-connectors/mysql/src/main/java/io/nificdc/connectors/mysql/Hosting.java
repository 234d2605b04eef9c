package io.nificdc.connectors.mysql;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * Who runs a server, which decides the advice on how to change its settings. What is said of the managed services
 * comes from their documentation alone.
 */
enum Hosting {
    OWN,
    RDS,
    AURORA,
    /** An instance that shares its cluster's storage, and has no log of its own. */
    AURORA_READER,
    CLOUD_SQL,
    AZURE;

    static Hosting of(Session session) throws SQLException {
        Map<String, String> facts = new HashMap<>(MySqlServer.show(
                session, "VARIABLES", "aad_auth_only", "aurora_version", "basedir", "innodb_read_only", "version"));
        facts.put(
                "host",
                String.valueOf(session.connection()
                        .unwrap(org.mariadb.jdbc.Connection.class)
                        .getContext()
                        .getConf()
                        .addresses()
                        .getFirst()
                        .host));
        return of(facts);
    }

    /** Recognises the hosting from the server's variables, and from the URL's host under the key "host". */
    static Hosting of(Map<String, String> variables) {
        if (variables.containsKey("aurora_version")) {
            return "ON".equals(variables.get("innodb_read_only")) ? AURORA_READER : AURORA;
        }
        if (variables.getOrDefault("basedir", "").contains("rdsdbbin")) {
            return RDS;
        }
        if (variables.containsKey("aad_auth_only")
                || variables.getOrDefault("version", "").contains("-azure")
                || variables.getOrDefault("host", "").toLowerCase(Locale.ROOT).endsWith(".database.azure.com")) {
            return AZURE;
        }
        return variables.getOrDefault("version", "").contains("-google") ? CLOUD_SQL : OWN;
    }

    String howToSet(String name, String value, boolean mariaDb) {
        return switch (this) {
            case OWN ->
                (mariaDb
                                ? "Put " + name + " = " + value
                                        + " into the server's configuration, and run: SET GLOBAL "
                                : "Run: SET PERSIST ")
                        + name + " = " + (StringUtils.isNumeric(value) ? value : "'" + value + "'");
            case RDS, AURORA, AURORA_READER ->
                "Set " + name + " to " + value + " in the DB " + (this == RDS ? "" : "cluster ")
                        + "parameter group, which must be a custom one, and reboot if it shows pending-reboot.";
            case CLOUD_SQL ->
                "Set the database flag " + name + " to " + value.toLowerCase(Locale.ROOT)
                        + ". With gcloud, repeat all other flags in --database-flags, or they are cleared.";
            case AZURE ->
                "Set the server parameter " + name + " to " + value
                        + ", in the portal or with: az mysql flexible-server parameter set";
        };
    }

    String whyNoLog() {
        return switch (this) {
            case OWN ->
                "It is off. Remove skip-log-bin from the server's configuration, or add log-bin, and restart it.";
            case RDS -> "It is off. Turn on automated backups: set the backup retention period to a day or more.";
            case AURORA ->
                "It is off. Set binlog_format to ROW in the DB cluster parameter group, which must be a custom one, and reboot the writer.";
            case AURORA_READER ->
                "This is an Aurora reader, and only the writer has the log. Use the cluster endpoint, whose name has .cluster- and not .cluster-ro-";
            case CLOUD_SQL ->
                "It is off. Turn on point-in-time recovery, or run: gcloud sql instances patch <instance> --enable-bin-log";
            case AZURE -> "It is off. Point the URL at the primary of a Flexible Server, where it is always on.";
        };
    }
}
