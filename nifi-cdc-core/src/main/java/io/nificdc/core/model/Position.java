package io.nificdc.core.model;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A point between two transactions in a source's log.
 *
 * @param timeline names the log; offsets compare only within one
 * @param label the position as the source's own tools print it
 * @param resumeOffset where a reader must begin in order to miss nothing after {@code offset}
 * @param sourceMillis the source's clock at the last transaction, or 0 if none has been read
 */
public record Position(String timeline, long offset, String label, long resumeOffset, long sourceMillis) {
    public Optional<Instant> sourceTime() {
        return sourceMillis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(sourceMillis));
    }

    public boolean isAfter(@Nullable Position other) {
        return other == null || offset > other.offset;
    }

    @Override
    public String toString() {
        return label + sourceTime().map(time -> " (" + time + ")").orElse("");
    }
}
