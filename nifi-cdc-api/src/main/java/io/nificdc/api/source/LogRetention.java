package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import java.time.Duration;
import java.util.Optional;

/** For a source that can tell how much of its log it keeps. Health warns of what it finds. */
public interface LogRetention {
    /** Why the log after a position, which has waited this long, has used up half of what the source keeps. It ends with the remedy. */
    Optional<String> retentionRisk(Position checkpoint, Duration behind);

    /** Why the log that the source keeps for this reader alone may fill its disk. It ends with the remedy. */
    default Optional<String> diskRisk(Position checkpoint) {
        return Optional.empty();
    }
}
