package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.mysql.LocalMySql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real primary and its replica, whose logs have files of the same names. */
final class Replicas implements AutoCloseable {
    private static final int LONGEST_PASSWORD = 32;

    final LocalMySql primary;
    final LocalMySql replica;
    private final boolean gtids;

    Replicas(Path folder, LocalMySql.Kind kind, boolean gtids) throws Exception {
        this.gtids = gtids;
        primary = start(folder.resolve("primary"), kind, 1);
        replica = start(folder.resolve("replica"), kind, 2);
        follow(replica, primary);
    }

    private LocalMySql start(Path folder, LocalMySql.Kind kind, int id) throws Exception {
        List<String> options =
                new ArrayList<>(List.of("--server-id=" + id, "--log-slave-updates", "--relay-log=relay"));
        if (!gtids) {
            options.add("--gtid-mode=OFF");
        }
        LocalMySql server = new LocalMySql(kind, folder, Map.of(), options.toArray(String[]::new));
        if (server.isMariaDb()) {
            // It has logged the creation of its accounts.
            server.execute("RESET MASTER");
        }
        return server;
    }

    void follow(LocalMySql follower, LocalMySql leader) throws SQLException {
        String[] end = leader.logEnd().split("/");
        String password = leader.password().substring(0, LONGEST_PASSWORD);
        leader.execute("SET sql_log_bin = 0; CREATE USER follower IDENTIFIED BY '" + password
                + "'; GRANT REPLICATION SLAVE ON *.* TO follower");
        String login = "SOURCE_HOST = '127.0.0.1', SOURCE_PORT = " + leader.port()
                + ", SOURCE_USER = 'follower', SOURCE_PASSWORD = '" + password + "'";
        follower.execute(
                leader.isMariaDb()
                        ? "CHANGE MASTER TO " + login.replace("SOURCE_", "MASTER_")
                                + ", MASTER_USE_GTID = current_pos; START REPLICA"
                        : "CHANGE REPLICATION SOURCE TO " + login + ", GET_SOURCE_PUBLIC_KEY = 1, "
                                + (gtids
                                        ? "SOURCE_AUTO_POSITION = 1"
                                        : "SOURCE_LOG_FILE = '" + end[0] + "', SOURCE_LOG_POS = " + end[1])
                                + "; START REPLICA");
    }

    void awaitReplica() throws SQLException {
        String[] end = primary.logEnd().split("/");
        try (Session session = replica.admin()) {
            assertThat(session.queryText(
                            "SELECT " + (replica.isMariaDb() ? "MASTER" : "SOURCE") + "_POS_WAIT(?, ?, 60)",
                            end[0],
                            Long.parseLong(end[1])))
                    .matches("\\d+");
        }
    }

    @Override
    public void close() {
        primary.close();
        replica.close();
    }
}
