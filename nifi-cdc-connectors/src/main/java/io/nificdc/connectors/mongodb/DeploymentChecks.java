package io.nificdc.connectors.mongodb;

import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.Rights;
import io.nificdc.connectors.mongodb.server.Topology;
import io.nificdc.connectors.mongodb.stream.Oplog;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What Verify says of a deployment and a login. */
record DeploymentChecks(MongoServer server) {
    private static final Duration ENOUGH_OPLOG = Duration.ofHours(24);

    /** Nothing is read until these pass. */
    List<Check> required() {
        List<Check> checks = new ArrayList<>();
        try {
            Topology topology = server.topology();
            var unused = server.databases();
            checks.add(Check.passed("Connect", "Connected to " + server.uri() + "."));
            checks.add(deployment(topology));
            checks.add(rights(server.rights()));
        } catch (UnavailableException e) {
            checks.add(Check.failed("Connect", String.valueOf(e.getMessage())));
        }
        return checks;
    }

    private static Check deployment(Topology topology) {
        if (topology.isStandalone()) {
            return Check.failed(
                    "Deployment",
                    "It is a standalone server, which has no change streams. Restart it with --replSet rs0 and run rs.initiate(). One member is enough");
        }
        return topology.isSupported()
                ? Check.passed("Deployment", "It is a " + (topology.isSharded() ? "sharded cluster." : "replica set."))
                : Check.failed("Deployment", "It is older than MongoDB 6.0. Upgrade it");
    }

    private static Check rights(Rights rights) {
        if (rights.everywhere()) {
            return Check.passed("Privileges", "The login may watch every database.");
        }
        return rights.databases().isEmpty()
                ? Check.failed(
                        "Privileges",
                        "The login needs " + String.join(", ", Rights.ACTIONS)
                                + " on a whole database, as in the role read. " + Rights.grant("read", "<database>"))
                : Check.passed(
                        "Privileges",
                        "The login may watch one of " + String.join(", ", rights.databases()) + " at a time.");
    }

    List<Check> advice(Set<TableId> tables) {
        List<Check> checks = new ArrayList<>();
        if (tables.stream().map(TableId::schema).distinct().count() > 1
                && !server.rights().everywhere()) {
            checks.add(Check.failed("Privileges", Rights.FOR_SEVERAL_DATABASES));
        }
        checks.add(new Oplog(server)
                .lengthBelow(ENOUGH_OPLOG)
                .map(
                        length -> Check.failed(
                                "Oplog",
                                "It reaches back only " + length.toMinutes()
                                        + " minutes, and a longer pause needs a new snapshot. On each member, run: db.adminCommand({replSetResizeOplog: 1, minRetentionHours: 24})"))
                .orElse(Check.passed("Oplog", "It has lost nothing of the last 24 hours.")));
        return checks;
    }
}
