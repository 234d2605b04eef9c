package io.nificdc.connectors.mongodb;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.Topology;
import io.nificdc.connectors.mongodb.server.WatchPrivileges;
import io.nificdc.connectors.mongodb.stream.Oplog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Checks a MongoDB deployment and the login's privileges, for NiFi's Verify and before replication starts. */
record DeploymentChecks(MongoServer server) {
    private static final Duration ENOUGH_OPLOG = Duration.ofHours(24);

    /** Runs the checks that must pass before anything is read. */
    List<CheckResult> required() {
        List<CheckResult> checks = new ArrayList<>();
        try {
            Topology topology = server.topology();
            var unused = server.databases();
            checks.add(CheckResult.passed("Connect", "Connected to " + server.uri() + "."));
            checks.add(deployment(topology));
            checks.add(privileges(server.privileges()));
        } catch (UnavailableException e) {
            checks.add(CheckResult.failed("Connect", String.valueOf(e.getMessage())));
        }
        return checks;
    }

    private static CheckResult deployment(Topology topology) {
        if (topology.isStandalone()) {
            return CheckResult.failed(
                    "Deployment",
                    "It is a standalone server, which has no change streams. Restart it with --replSet rs0 and run rs.initiate(). One member is enough");
        }
        return topology.isSupported()
                ? CheckResult.passed(
                        "Deployment", "It is a " + (topology.isSharded() ? "sharded cluster." : "replica set."))
                : CheckResult.failed("Deployment", "It is older than MongoDB 6.0. Upgrade it");
    }

    private static CheckResult privileges(WatchPrivileges privileges) {
        if (privileges.everywhere()) {
            return CheckResult.passed("Privileges", "The login may watch every database.");
        }
        return privileges.databases().isEmpty()
                ? CheckResult.failed(
                        "Privileges",
                        "The login needs " + String.join(", ", WatchPrivileges.ACTIONS)
                                + " on a whole database, as in the role read. "
                                + WatchPrivileges.grant("read", "<database>"))
                : CheckResult.passed(
                        "Privileges",
                        "The login may watch one of " + String.join(", ", privileges.databases()) + " at a time.");
    }

    List<CheckResult> advice(Set<TableId> tables) {
        List<CheckResult> checks = new ArrayList<>();
        if (tables.stream().map(TableId::schema).distinct().count() > 1
                && !server.privileges().everywhere()) {
            checks.add(CheckResult.failed("Privileges", WatchPrivileges.FOR_SEVERAL_DATABASES));
        }
        checks.add(new Oplog(server)
                .lengthBelow(ENOUGH_OPLOG)
                .map(
                        length -> CheckResult.failed(
                                "Oplog",
                                "It reaches back only " + length.toMinutes()
                                        + " minutes, and a longer pause needs a new snapshot. On each member, run: db.adminCommand({replSetResizeOplog: 1, minRetentionHours: 24})"))
                .orElse(CheckResult.passed("Oplog", "It has lost nothing of the last 24 hours.")));
        return checks;
    }
}
