package io.nificdc.engine.snapshot;

import io.nificdc.api.model.ScanId;
import io.nificdc.engine.state.TableState;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Measures how long scans take, which decides the pause after a comparison. Time counts only while the planner's steps
 * succeed, because a source does no work while it is unreachable or the flow is stopped.
 */
final class ScanTimer {
    /** The epoch second up to which each scan's time has been counted. */
    private final Map<ScanId, Long> countedUntil = new HashMap<>();

    /** The epoch second at which a step last succeeded, or up to which an outage has been left out. */
    private long lastWorking;

    private boolean lastStepEnded;

    /** Leaves out the time since the last successful step, if the step before this one has failed. */
    void beginStep(Instant now) {
        if (!lastStepEnded) {
            long outage = now.getEpochSecond() - lastWorking;
            countedUntil.replaceAll((scan, until) -> Math.min(until + outage, now.getEpochSecond()));
            lastWorking = now.getEpochSecond();
        }
        lastStepEnded = false;
    }

    void endStep(List<TableState> beingScanned, Instant now) {
        List<ScanId> scans = beingScanned.stream().map(TableState::scanId).toList();
        countedUntil.keySet().retainAll(Set.copyOf(scans));
        scans.forEach(scan -> countedUntil.putIfAbsent(scan, now.getEpochSecond()));
        lastWorking = now.getEpochSecond();
        lastStepEnded = true;
    }

    /** Returns the seconds that the scan has run since the last call. */
    long lap(ScanId scan, Instant now) {
        Long since = countedUntil.put(scan, now.getEpochSecond());
        return since == null ? 0 : now.getEpochSecond() - since;
    }
}
