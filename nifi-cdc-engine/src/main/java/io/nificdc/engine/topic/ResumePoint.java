package io.nificdc.engine.topic;

import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicTable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where reading a partition resumes, and which records that would skip. The destination decides. The group's committed
 * offset counts only if it was committed on top of the record that is now the last in the table.
 *
 * @param offset the first offset that has not been read, which the broker may no longer have
 * @param isNew whether nothing has been read from the partition before
 */
record ResumePoint(LastStoredRecord last, long offset, Broker.Bounds bounds, boolean isNew) {
    static ResumePoint of(
            TopicTable.PartitionAppender appender,
            List<Broker.GroupOffset> groupOffsets,
            Broker.Bounds bounds,
            TopicSettings.OffsetReset reset) {
        LastStoredRecord lastStored =
                new LastStoredRecord(appender.topicId(), appender.storedOffset(), OptionalLong.empty());
        Optional<Broker.GroupOffset> groupOffset =
                groupOffsets.stream().filter(lastStored::isBaseOf).findFirst();
        if (lastStored.offset() == TopicTable.NONE) {
            return new ResumePoint(
                    lastStored,
                    groupOffset.map(Broker.GroupOffset::offset).orElseGet(() -> start(appender, bounds, reset)),
                    bounds,
                    groupOffset.isEmpty());
        }
        OptionalLong millis = groupOffset
                .map(lastStored::timestampIn)
                .filter(OptionalLong::isPresent)
                .orElseGet(appender::storedMillis);
        return new ResumePoint(
                new LastStoredRecord(lastStored.topicId(), lastStored.offset(), millis),
                groupOffset.map(Broker.GroupOffset::offset).orElse(lastStored.offset() + 1),
                bounds,
                false);
    }

    /**
     * Returns where a partition without rows starts. A recreated topic, and a partition that was added to a loaded
     * topic, start at 0, because all of their records are new.
     */
    private static long start(
            TopicTable.PartitionAppender appender, Broker.Bounds bounds, TopicSettings.OffsetReset reset) {
        if (appender.hasEarlierTopic() || appender.wasLoadedBefore()) {
            return 0;
        }
        return switch (reset) {
            case EARLIEST -> bounds.first();
            case LATEST -> appender.hasTopic() ? bounds.first() : bounds.end();
            case NONE -> 0;
        };
    }

    /** Returns the offset at which reading resumes once all gaps are accepted. */
    long firstAvailable() {
        return Math.max(offset, bounds.first());
    }

    /** Returns whether the last stored record can be read again, to check that it is still the same. */
    boolean canCheckLast() {
        return last.millis().isPresent() && last.offset() >= bounds.first();
    }

    /**
     * Returns the gap of offsets that were deleted before they were read, if any. Compaction and transaction markers
     * cause no such gap, because they leave holes within the log and never move its start.
     */
    Optional<OffsetGap> deleted(Partition partition) {
        long lastDeleted = bounds.first() - 1;
        return offset > lastDeleted
                ? Optional.empty()
                : Optional.of(OffsetGap.of(
                        partition,
                        last.topicId(),
                        "deleted-" + offset + "-" + lastDeleted,
                        "offsets " + offset + " to " + lastDeleted
                                + " were deleted from the broker before they were loaded"));
    }

    OffsetGap cut(Partition partition, long cutTo) {
        return OffsetGap.of(
                        partition,
                        last.topicId(),
                        "cut-" + cutTo + "-" + (offset - 1),
                        "it has been loaded up to offset " + (offset - 1)
                                + ", but the broker's log has been cut back to offset "
                                + cutTo
                                + ", or is another. The table keeps the records that the broker has lost. Loading goes on at offset "
                                + cutTo + " under another topic_id, and may miss or repeat records near that offset")
                .cuttingTo(cutTo);
    }

    static OffsetGap recreated(Partition partition, String topicId) {
        return OffsetGap.ofTopic(
                partition.topic(),
                topicId,
                "recreated",
                "the topic has been deleted and created again. Records of the old topic that were not loaded by then are lost, and offsets repeat in the table under another topic_id");
    }
}
