package io.nificdc.engine.merge;

import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.destination.StatusUpdate;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.HealthReport;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.engine.monitor.StatusRows;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.ReaderHeartbeat;
import io.nificdc.engine.state.ConnectorState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the destination's status view in step with the state. A failure to write the view never blocks a merge. */
final class StatusWriter {
    /**
     * After this many failures the next try waits for a merge, so that a missing right does not keep a warehouse
     * awake.
     */
    private static final int MAX_TRIES = 5;

    private static final Backoff PAUSES = new Backoff(Duration.ofSeconds(30), Duration.ofMinutes(4));

    private final ConnectorContext context;
    private final StatusSink sink;
    private final Duration heartbeat;

    private @Nullable Map<TableId, StatusUpdate.Row> written;
    private int failures;
    private Instant nextTry = Instant.MIN;
    private Instant nextHeartbeat = Instant.MIN;

    /** Creates a writer. With a heartbeat of zero, the view is written only when it changes. */
    StatusWriter(ConnectorContext context, StatusSink sink, Duration heartbeat) {
        this.context = context;
        this.sink = sink;
        this.heartbeat = heartbeat;
    }

    /** Makes the next write replace all rows, because the destination may be a new one. */
    void forget() {
        written = null;
        failures = 0;
        nextTry = Instant.MIN;
    }

    /**
     * Writes the changes regardless of any backoff, so that a table which has stopped never shows the position of a
     * later merge.
     */
    void beforeMerge(ConnectorState state) {
        write(state, null);
    }

    void writeChanges(ConnectorState state) {
        if (!context.clock().instant().isBefore(nextTry)) {
            write(state, null);
        }
    }

    void writeHeartbeatIfDue(ConnectorState state, Instant now) {
        Position merged = state.merged();
        if (heartbeat.isZero() || now.isBefore(nextHeartbeat) || merged == null) {
            return;
        }
        ReaderHeartbeat readerHeartbeat = context.health().readerHeartbeat();
        // A source that is busy with other tables never reports the end of its log, so the last commit's time is used
        // instead.
        Instant currentAt = merged.equals(readerHeartbeat.caughtUpAt())
                ? readerHeartbeat.heardAt()
                : merged.sourceTime().orElse(null);
        // A heartbeat needs recent contact with the source, or it would make a dead stream look like an idle one.
        if (currentAt != null && currentAt.plus(heartbeat).isAfter(now)) {
            nextHeartbeat = now.plus(heartbeat);
            write(state, new StatusUpdate.Heartbeat(merged, currentAt));
        }
    }

    private void write(ConnectorState state, StatusUpdate.@Nullable Heartbeat beat) {
        HealthReport health = context.health().check(state);
        Map<TableId, StatusUpdate.Row> rows = StatusRows.of(state, health.conditions());
        if (beat == null && rows.equals(written)) {
            return;
        }
        Map<TableId, StatusUpdate.Row> kept =
                written != null && rows.keySet().containsAll(written.keySet()) ? written : Map.of();
        List<StatusUpdate.Row> changed = rows.values().stream()
                .filter(row -> !row.equals(kept.get(row.table())))
                .toList();
        written = null;
        try {
            sink.write(new StatusUpdate(state.installation(), kept.isEmpty(), changed, health.checkedAt(), beat));
            written = rows;
            failures = 0;
            nextTry = Instant.MIN;
        } catch (UnavailableException e) {
            ErrorLog.log(StatusWriter.class, "The status view cannot be written", e);
            nextTry = ++failures >= MAX_TRIES
                    ? Instant.MAX
                    : context.clock().instant().plus(PAUSES.after(failures));
            context.reporter().report(Reporter.Level.WARNING, "The status view is out of date: " + e.getMessage());
        }
    }
}
