package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import java.time.Duration;
import java.util.Optional;

/** The optional part of a source that can tell how much of its log it retains. Its findings become warnings. */
public interface LogRetention {
    /**
     * Returns a warning if the unread log has used up half of what the source retains. It ends with the remedy.
     *
     * @param behind how long the log after the checkpoint has waited to be read
     */
    Optional<String> retentionRisk(Position checkpoint, Duration behind);

    /** Returns a warning if the log retained for this reader alone may fill the disk. It ends with the remedy. */
    default Optional<String> diskRisk(Position checkpoint) {
        return Optional.empty();
    }
}
