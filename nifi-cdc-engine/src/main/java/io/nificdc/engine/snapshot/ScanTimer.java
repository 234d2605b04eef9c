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
 * succeed, because an outage or a stopped flow is no work for the source.
 */
final class ScanTimer {
    /** The epoch second up to which each scan's time has been counted. */
    private final Map<ScanId, Long> countedUntil = new HashMap<>();

    private boolean lastStepEnded;

    void beginStep() {
        if (!lastStepEnded) {
            countedUntil.clear();
        }
        lastStepEnded = false;
    }

    void endStep(List<TableState> beingScanned, Instant now) {
        List<ScanId> scans = beingScanned.stream().map(TableState::scanId).toList();
        countedUntil.keySet().retainAll(Set.copyOf(scans));
        scans.forEach(scan -> countedUntil.putIfAbsent(scan, now.getEpochSecond()));
        lastStepEnded = true;
    }

    /** Returns the seconds that the scan has run since the last call. */
    long lap(ScanId scan, Instant now) {
        Long since = countedUntil.put(scan, now.getEpochSecond());
        return since == null ? 0 : now.getEpochSecond() - since;
    }
}
