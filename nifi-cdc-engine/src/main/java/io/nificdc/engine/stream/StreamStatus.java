package io.nificdc.engine.stream;

import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StreamState;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The reader's status, as View State shows it.
 *
 * @param error the reader's last error, until the source answers again
 * @param caughtUp whether the source has just said that it has nothing more, and all earlier changes are in the
 *     journals
 * @param lastHeard when the source last sent anything, even a heartbeat
 * @param facts the entries that the source adds to View State
 */
public record StreamStatus(
        ConnectorState state,
        @Nullable String error,
        boolean caughtUp,
        @Nullable Instant lastHeard,
        Map<String, String> facts) {
    /** Times are rounded down to this, so that an idle reader does not write its View State every second. */
    private static final int COARSE_SECONDS = 10;

    private static final String STATE_KEY = "stream.state";
    private static final String CAUGHT_UP_KEY = "stream.caught.up";

    public enum Health {
        RUNNING,
        RETRYING,
        STOPPED,
        FAILED_PERMANENTLY
    }

    public Health health() {
        return state.stream().loss() != null
                ? Health.FAILED_PERMANENTLY
                : error != null ? Health.RETRYING : Health.RUNNING;
    }

    /**
     * Returns the View State to leave behind when the reader stops. A permanent failure stays visible after a stop.
     */
    public static Map<String, String> stopped(Map<String, String> last) {
        Map<String, String> entries = new HashMap<>(last);
        entries.computeIfPresent(
                STATE_KEY,
                (key, state) -> state.equals(Health.FAILED_PERMANENTLY.name()) ? state : Health.STOPPED.name());
        entries.replace(CAUGHT_UP_KEY, "false");
        return entries;
    }

    /** Returns the reader's View State. Each source has its own keys for the two positions. */
    public Map<String, String> entries(String checkpointKey, String rewindKey) {
        StreamState stream = state.stream();
        Map<String, String> entries = new HashMap<>(facts);
        entries.put(STATE_KEY, health().name());
        entries.put(CAUGHT_UP_KEY, Boolean.toString(caughtUp));
        Optional.ofNullable(stream.loss())
                .map(StreamState.Loss::explanation)
                .or(() -> Optional.ofNullable(error))
                .ifPresent(text -> entries.put("stream.error", text));
        Optional.ofNullable(state.checkpoint()).ifPresent(position -> entries.put(checkpointKey, position.label()));
        Optional.ofNullable(stream.rewind()).ifPresent(position -> entries.put(rewindKey, position.label()));
        if (stream.awaitsMerge()) {
            entries.put("stream.waits.for", "Merge Journal, before it goes on at another position");
        }
        if (stream.recoveredAt() != 0) {
            entries.put(
                    "stream.recovered.at",
                    Instant.ofEpochSecond(stream.recoveredAt()).toString());
        }
        if (lastHeard != null) {
            entries.put(
                    "stream.last.event.at",
                    Instant.ofEpochSecond(lastHeard.getEpochSecond() / COARSE_SECONDS * COARSE_SECONDS)
                            .toString());
        }
        return Map.copyOf(entries);
    }
}
