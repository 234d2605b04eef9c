package io.nificdc.engine.topic;

import io.nificdc.api.health.AcceptedConditions;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.TopicSelection;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user has chosen for loading topics.
 *
 * @param deadLetterTopic where bad records go, or null if one stops its partition
 * @param acceptedGaps as {@link OffsetGap#parseNames} gives them
 */
public record TopicSettings(
        TopicSelection topics,
        String group,
        OffsetReset reset,
        TopicNaming naming,
        boolean schematized,
        Tombstones tombstones,
        @Nullable String deadLetterTopic,
        Flush flush,
        Set<String> acceptedGaps,
        AcceptedConditions acceptedConditions) {
    /** Where a partition begins that has no rows yet. */
    public enum OffsetReset {
        EARLIEST,
        LATEST,
        /** At offset 0, so that all that was deleted before is a gap. */
        NONE
    }

    public enum Tombstones {
        KEEP,
        IGNORE
    }

    /** A partition's buffer is sent when it reaches any of these. */
    public record Flush(Duration time, int records, long bytes) {}

    public TopicSettings {
        if (deadLetterTopic != null && topics.includes(deadLetterTopic)) {
            throw new IllegalArgumentException(
                    "Kafka Topics includes the dead-letter topic, so a bad record would go round for ever. Choose another name for it");
        }
    }
}
