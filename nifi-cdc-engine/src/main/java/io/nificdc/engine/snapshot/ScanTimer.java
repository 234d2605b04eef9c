package io.nificdc.engine.snapshot;

import static java.util.stream.Collectors.toSet;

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

    /** If a step fails, the time from this epoch second on is left out. */
    private long outageStart;

    private boolean lastStepSucceeded;

    /** Leaves out the time since the last successful step, if the step before this one has failed. */
    void beginStep(Instant now) {
        if (!lastStepSucceeded) {
            long outage = now.getEpochSecond() - outageStart;
            countedUntil.replaceAll((scan, until) -> Math.min(until + outage, now.getEpochSecond()));
            outageStart = now.getEpochSecond();
        }
        lastStepSucceeded = false;
    }

    void endStep(List<TableState> beingScanned, Instant now) {
        Set<ScanId> scans = beingScanned.stream().map(TableState::scanId).collect(toSet());
        countedUntil.keySet().retainAll(scans);
        scans.forEach(scan -> countedUntil.putIfAbsent(scan, now.getEpochSecond()));
        outageStart = now.getEpochSecond();
        lastStepSucceeded = true;
    }

    /** Returns the seconds that the scan has run since the last call. */
    long lap(ScanId scan, Instant now) {
        Long since = countedUntil.put(scan, now.getEpochSecond());
        return since == null ? 0 : now.getEpochSecond() - since;
    }
}
