package io.nificdc.engine.topic;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The slow side of a partition: all that waits for the destination or the broker. Its methods run on worker threads. */
final class PartitionWriter {
    /** @param topicId as the broker has it */
    record Opened(
            TopicTable.PartitionAppender partitionAppender,
            String topicId,
            ResumePoint resumption,
            List<OffsetGap> gaps) {
        boolean lacks(OffsetGap gap) {
            return gaps.stream().noneMatch(known -> known.name().equals(gap.name()));
        }

        /** Returns once the destination has them. */
        Opened remember(List<OffsetGap> more) {
            more.forEach(partitionAppender.gaps()::remember);
            return new Opened(
                    partitionAppender,
                    topicId,
                    resumption,
                    Stream.concat(gaps.stream(), more.stream()).toList());
        }

        List<OffsetGap> unaccepted() {
            return gaps.stream().filter(gap -> !gap.accepted()).toList();
        }
    }

    /**
     * The reader has found that the log was cut back.
     *
     * @param topicId as the rows have it
     * @param offset to where, if the broker has said so
     */
    record Truncation(String topicId, OptionalLong offset) {}

    private final Partition partition;
    private final TopicTable table;
    private final Broker broker;
    private final TopicSettings settings;
    private @Nullable Opened opened;
    private @Nullable String lastTopicId;
    private boolean closed;

    PartitionWriter(Partition partition, TopicTable table, Broker broker, TopicSettings settings) {
        this.partition = partition;
        this.table = table;
        this.broker = broker;
        this.settings = settings;
    }

    /** The reader's own bookmark may be newer than the group's. */
    synchronized Opened open(Optional<Broker.Bookmark> own, @Nullable Truncation truncation) {
        closeAppender();
        if (closed) {
            throw new UnavailableException("the partition has gone to another consumer");
        }
        String topicId = broker.topicId(partition.topic())
                .orElseThrow(() -> new UnavailableException("the topic does not exist"));
        TopicTable.PartitionAppender partitionAppender =
                table.open(partition, topicId, TopicSample.masks(broker, partition.topic()));
        try {
            ResumePoint resumption = ResumePoint.of(
                    partitionAppender,
                    Stream.concat(own.stream(), broker.bookmark(settings.group(), partition).stream())
                            .toList(),
                    broker.bounds(partition),
                    settings.reset());
            if ((lastTopicId != null && !lastTopicId.equals(topicId))
                    || (resumption.isNew() && partitionAppender.hasEarlierTopic() && !partitionAppender.hasTopic())) {
                partitionAppender.gaps().remember(ResumePoint.recreated(partition, topicId));
            }
            lastTopicId = topicId;
            if (partitionAppender.gaps().all().stream().noneMatch(gap -> gap.isCut() && !gap.accepted())) {
                cutTo(resumption, truncation)
                        .ifPresent(offset -> partitionAppender.gaps().remember(resumption.cut(partition, offset)));
            }
            if (!acceptNamedGaps(partitionAppender, resumption)) {
                opened = new Opened(partitionAppender, topicId, resumption, gapsOf(partitionAppender, resumption));
                return opened;
            }
        } finally {
            if (opened == null) {
                partitionAppender.close();
            }
        }
        // An accepted cut gives the partition another lane.
        return open(own, truncation);
    }

    /** Unless the broker has said where its log was cut, that is taken to be before the first record that is newer than the last stored one. */
    private OptionalLong cutTo(ResumePoint resumption, @Nullable Truncation truncation) {
        LastStoredRecord last = resumption.last();
        Broker.Bounds bounds = resumption.bounds();
        long latest = bounds.end();
        if (truncation != null && truncation.topicId.equals(last.topicId())) {
            if (truncation.offset.isPresent()) {
                // A cut beyond what is done has cost nothing.
                return truncation.offset.getAsLong() < resumption.offset() ? truncation.offset : OptionalLong.empty();
            }
            latest = Math.min(latest, last.offset());
        } else if (resumption.offset() <= bounds.end()) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(
                last.millis().isEmpty()
                        ? latest
                        : Math.min(
                                latest,
                                broker.firstOffsetAfter(partition, last.millis().getAsLong())
                                        .orElse(latest)));
    }

    /** False if there was none. */
    private boolean acceptNamedGaps(TopicTable.PartitionAppender partitionAppender, ResumePoint resumption) {
        List<OffsetGap> named = gapsOf(partitionAppender, resumption).stream()
                .filter(gap -> !gap.accepted() && gap.isAmong(settings.acceptedGaps()))
                .toList();
        named.forEach(gap -> partitionAppender.gaps().remember(gap.accept()));
        return !named.isEmpty();
    }

    /** Deleted offsets are remembered only once they are accepted, since they grow until then. */
    private List<OffsetGap> gapsOf(TopicTable.PartitionAppender partitionAppender, ResumePoint resumption) {
        List<OffsetGap> all = new ArrayList<>(partitionAppender.gaps().all());
        resumption
                .deleted(partition)
                .filter(deleted -> all.stream().noneMatch(gap -> gap.name().equals(deleted.name())))
                .ifPresent(all::add);
        return all;
    }

    /**
     * Returns the gaps that the destination has made by dropping rows. A consumer reads on at the same offset in a topic
     * that has been created again, so the topic's id is checked after the rows were read.
     */
    synchronized List<OffsetGap> append(FlushBuffer flushBuffer) {
        Opened current = opened;
        if (current == null
                || broker.topicId(partition.topic())
                        .filter(id -> !id.equals(current.topicId))
                        .isPresent()) {
            throw new UnavailableException("the topic has been created again");
        }
        current.partitionAppender.append(flushBuffer.parts());
        return current.partitionAppender.gaps().all().stream()
                .filter(gap -> !gap.accepted())
                .toList();
    }

    synchronized void close() {
        closed = true;
        closeAppender();
        table.release(partition);
    }

    private void closeAppender() {
        Opened last = opened;
        opened = null;
        if (last != null) {
            last.partitionAppender.close();
        }
    }
}
