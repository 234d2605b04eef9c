package io.nificdc.api.topic;

import io.nificdc.api.health.Condition;
import io.nificdc.api.model.TableId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One consumer group's rows in the destination's status view. The methods throw {@link UnavailableException} on
 * transient errors.
 */
public interface TopicStatusView {
    /**
     * The partition number of a row for a whole topic. A topic has such a row while none of its partitions is read.
     */
    int WHOLE_TOPIC = -1;

    /** The state of a topic that was loaded earlier but is no longer. Its row replaces the rows of its partitions. */
    String FROZEN = "FROZEN";

    /**
     * The status of one partition or of one whole topic.
     *
     * @param isCurrent whether the table has every record that the broker has
     * @param conditions the row's own conditions and those of the whole consumer
     */
    record Row(
            Partition partition,
            TableId table,
            String state,
            OptionalLong nextOffset,
            boolean isCurrent,
            @Nullable String error,
            List<Condition> conditions) {}

    /**
     * Returns the topics that the group has loaded into tables that still exist, and removes the rows of all other
     * topics.
     */
    Map<String, TableId> loadedTopics();

    /**
     * Replaces the given rows and deletes those of the {@code removed} partitions. All other rows are left to other
     * nodes.
     */
    void write(List<Row> rows, Set<Partition> removed, Instant checkedAt);
}
