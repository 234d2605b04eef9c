package io.nificdc.api.model;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A point between two transactions in a source's log.
 *
 * @param label the position as the source's own tools print it
 * @param resumeOffset where a reader must begin in order to miss nothing after {@code offset}
 * @param sourceMillis the source's clock at the last transaction, or 0 if none has been read
 * @param resumeToken what the source needs to know the place again, also on another server. Only it reads them
 */
public record Position(
        Timeline timeline, long offset, String label, long resumeOffset, long sourceMillis, String resumeToken) {
    public Optional<Instant> sourceTime() {
        return sourceMillis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(sourceMillis));
    }

    public boolean isAfter(@Nullable Position other) {
        return other == null || offset > other.offset;
    }

    /** The same place in the same log, as another timeline counts. */
    public Position on(Timeline other) {
        long by = other.shift() - timeline.shift();
        return new Position(other, Math.addExact(offset, by), label, resumeOffset + by, sourceMillis, resumeToken);
    }

    /** As the source counts. */
    public Position inSource() {
        return on(Timeline.of(timeline.server()));
    }

    /** A position that the source gave, as the first of a timeline that begins at this offset. */
    public Position followedBy(Position start) {
        return start.on(new Timeline(timeline.number() + 1, start.timeline.server(), offset - start.offset));
    }

    @Override
    public String toString() {
        return label + sourceTime().map(time -> " (" + time + ")").orElse("");
    }
}
