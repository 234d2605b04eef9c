package io.nificdc.connectors.mysql;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.ScanId;
import io.nificdc.api.source.SnapshotBarrier;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.CommitVisibility;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.server.UnloggedReplication;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Delays snapshots and comparisons until queries see everything that was logged before them. This class is
 * thread-safe.
 */
final class MySqlSnapshotBarrier implements SnapshotBarrier {
    private static final Duration FIRST_WAIT = Duration.ofSeconds(2);

    /** Later waits are short, because the snapshot planner has other tables to attend to. */
    private static final Duration LATER_WAIT = Duration.ofMillis(100);

    private final MySqlServer server;

    /** Each waiting scan keeps its first barrier, or it would never begin on a server whose commits are all slow. */
    private Map<ScanId, CommitVisibility> waiting = Map.of();

    MySqlSnapshotBarrier(MySqlServer server) {
        this.server = server;
    }

    @Override
    public synchronized Map<ScanId, String> awaitVisible(Set<ScanId> snapshots) {
        Map<ScanId, CommitVisibility> earlier = waiting;
        // After an error the URL may lead to another log, so the barriers are kept only if this call succeeds.
        waiting = Map.of();
        return server.call(session -> {
            if (UnloggedReplication.find(session).isPresent()) {
                // Rows scanned now would be out of date by the time that the server logs again, with nothing to show
                // it.
                return withReason(snapshots, "it waits until the server logs what it replicates");
            }
            waiting = stillWaiting(session, snapshots, earlier);
            return waiting.isEmpty() ? Map.of() : withReason(waiting.keySet(), CommitVisibility.whyWaiting(session));
        });
    }

    private static Map<ScanId, CommitVisibility> stillWaiting(
            Session session, Set<ScanId> snapshots, Map<ScanId, CommitVisibility> earlier) throws SQLException {
        CommitVisibility fresh = new CommitVisibility(session);
        if (fresh.await(session, earlier.isEmpty() ? FIRST_WAIT : LATER_WAIT)) {
            return Map.of();
        }
        Map<ScanId, CommitVisibility> barriers = new HashMap<>();
        snapshots.forEach(snapshot -> barriers.put(snapshot, earlier.getOrDefault(snapshot, fresh)));
        for (CommitVisibility barrier : Set.copyOf(barriers.values())) {
            if (barrier.await(session, LATER_WAIT)) {
                barriers.values().removeIf(barrier::equals);
            }
        }
        return barriers;
    }

    private static Map<ScanId, String> withReason(Set<ScanId> snapshots, String reason) {
        return snapshots.stream().collect(toMap(snapshot -> snapshot, snapshot -> reason));
    }
}
