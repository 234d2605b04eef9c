package io.nificdc.api.topic;

import io.nificdc.api.health.Condition;
import io.nificdc.api.model.TableId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One consumer group's rows in the destination's status view. Passing trouble is an {@link UnavailableException}. */
public interface TopicStatusView {
    /** The number in the row of a topic as a whole, which it has while none of its partitions is read. */
    int WHOLE_TOPIC = -1;

    /** The state of a topic that has been loaded, and is no longer. Its row takes the place of its partitions' rows. */
    String FROZEN = "FROZEN";

    /**
     * One partition, or one whole topic.
     *
     * @param isCurrent whether the table has all that the broker has
     * @param conditions its own and the whole consumer's
     */
    record Row(
            Partition partition,
            TableId table,
            String state,
            OptionalLong nextOffset,
            boolean isCurrent,
            @Nullable String error,
            List<Condition> conditions) {}

    /** The topics that the group has loaded into tables that still exist. It removes the rows of all others. */
    Map<String, TableId> loadedTopics();

    /** Replaces these rows, removes those of the others that are named, and leaves the rest to other nodes. */
    void write(List<Row> rows, Set<Partition> removed, Instant checkedAt);
}
